// A real sshd on loopback, with its own keys and users. Plain JavaScript, since the benchmark and the soak use it too.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_UID = 61000;

export const sshdNeeds = {
  root: process.getuid() === 0,
  'openssh-server': existsSync('/usr/sbin/sshd'),
  'openssh-client': existsSync('/usr/bin/ssh'),
};

/** Makes a key pair, and gives the public key. */
export function makeKey(path) {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', path]);
  return readFileSync(`${path}.pub`, 'utf8').trim();
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** An ssh config that uses nothing of this machine's. `hosts` maps each name to options that outrank the rest. */
export function sshConfigText(folder, hosts, common = {}) {
  const everywhere = {
    IdentityFile: join(folder, 'client_key'),
    IdentitiesOnly: 'yes',
    IdentityAgent: 'none',
    UserKnownHostsFile: join(folder, 'known_hosts'),
    GlobalKnownHostsFile: '/dev/null',
    HostKeyAlias: 'rig',
    HostName: '127.0.0.1',
    // The default costs a tenth of a second for each login.
    KexAlgorithms: 'curve25519-sha256',
    ...common,
  };
  const section = ([name, options]) => [
    `Host ${name}`,
    ...Object.entries(options).map((pair) => `  ${pair.join(' ')}`),
  ];
  return `${[...Object.entries(hosts), ['*', everywhere]].flatMap(section).join('\n')}\n`;
}

function writeAccounts(folder, users) {
  const accounts = [
    ['root', 0, '/bin/bash'],
    ['sshd', FIRST_UID - 1, '/bin/false'],
    ...Object.entries(users).map(([name, shell], index) => [name, FIRST_UID + index, shell]),
  ];
  const write = (file, line) =>
    writeFileSync(join(folder, file), accounts.map((account) => `${line(account)}\n`).join(''));
  write('passwd', ([name, id, shell]) => `${name}:x:${id}:${id}::/home/${name}:${shell}`);
  write('group', ([name, id]) => `${name}:x:${id}:`);
  write('shadow', ([name]) => `${name}:*:1::::::`);
}

function greets(port) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'data')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/**
 * `users` maps names to login shells; root is always there. Each is also a host in the ssh config, so `id -un` tells
 * hosts apart. /home, /run and /var/tmp are the rig's own, and `path` finds them from outside.
 */
export async function startSshd({ users = {}, settings = [], program = '/usr/sbin/sshd' } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'sysgate-sshd-'));
  chmodSync(folder, 0o755);
  const port = await freePort();
  makeKey(join(folder, 'client_key'));
  writeFileSync(join(folder, 'known_hosts'), `rig ${makeKey(join(folder, 'host_key'))}\n`);
  writeAccounts(folder, users);
  const lines = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${folder}/host_key`,
    `AuthorizedKeysFile ${folder}/client_key.pub`,
    ...['StrictModes no', 'UsePAM no', 'PidFile none', 'MaxStartups 300', 'LogLevel ERROR', ...settings],
  ];
  writeFileSync(join(folder, 'sshd_config'), `${lines.join('\n')}\n`);

  // Detached, so that a signal to the tests' process group leaves it to clean up.
  const rig = spawn(
    'unshare',
    ['--mount', '--propagation', 'private', 'bash', join(import.meta.dirname, 'sshd.sh'), folder, program],
    {
      detached: true,
      stdio: ['pipe', 'ignore', 'inherit'],
    },
  );
  const exited = once(rig, 'exit');
  async function untilUp() {
    while (!(await greets(port))) {
      if (rig.exitCode !== null) throw new Error('sshd did not start.');
      await sleep(20);
    }
  }
  await untilUp();

  /** Every process on the far side, but for the rig and the listening sshd. */
  function processes() {
    const namespace = readlinkSync(`/proc/${rig.pid}/ns/mnt`);
    return readdirSync('/proc').flatMap((pid) => {
      try {
        if (!/^\d+$/.test(pid) || readlinkSync(`/proc/${pid}/ns/mnt`) !== namespace) return [];
        const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
        return Number(pid) === rig.pid || command.includes('[listener]') ? [] : [{ pid: Number(pid), command }];
      } catch {
        return [];
      }
    });
  }

  let configs = 0;
  return {
    folder,
    port,
    /** Of a process in the far side's mount namespace. */
    pid: rig.pid,
    processes,
    path: (inside) => `/proc/${rig.pid}/root${inside}`,
    /** Writes an ssh config for the users and for `hosts`, and gives its path. */
    sshConfig(hosts = {}, common = {}) {
      const file = join(folder, `ssh_config.${++configs}`);
      const logins = Object.keys(users).map((name) => [name, { User: name, ...hosts[name] }]);
      const all = { ...hosts, ...Object.fromEntries(logins) };
      writeFileSync(file, sshConfigText(folder, all, { Port: port, User: 'root', ...common }));
      return file;
    },
    /** Restarts the listener, and ends every connection's sshd. */
    async restart() {
      rig.stdin.write('\n');
      for (const { pid } of processes().filter(({ command }) => command.startsWith('sshd'))) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It ended with its parent.
        }
      }
      await untilUp();
    },
    async stop() {
      rig.stdin.destroy();
      await exited;
    },
  };
}
