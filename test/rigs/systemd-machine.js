// A booted Debian to run things in. Plain JavaScript, since the evaluation uses it too.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { imageFolder } from './systemd-image.js';

const projectRoot = join(import.meta.dirname, '../..');
const BOOT_MS = 90_000;
const CHECKOUT = '/mnt/checkout';
const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const JOIN_CGROUP = 'mkdir -p "$0" && echo $$ >"$0/cgroup.procs" && exec "$@"';
const BECOME_USER = 'exec setpriv --reuid="$0" --regid="$(id -g "$0")" --init-groups --reset-env --pdeathsig=TERM "$@"';

const cgroupTree = /^\S+ (\S+) cgroup2 rw/m.exec(readFileSync('/proc/mounts', 'utf8'))?.[1];

export const systemdNeeds = {
  root: process.getuid() === 0,
  'a writable cgroup2 tree': cgroupTree !== undefined,
  'the image that `node test/rigs/systemd-image.js` builds': existsSync(imageFolder),
};

function run({ command, args }, input) {
  const child = spawn(command, args);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  // A command need not read its input.
  child.stdin.on('error', () => {}).end(input);
  return new Promise((resolve, reject) =>
    child.on('error', reject).on('close', (code) => resolve({ code, ...output })),
  );
}

function launch(cgroup) {
  const nodePrefix = join(realpathSync(process.execPath), '../..');
  const script = join(import.meta.dirname, 'systemd-boot.sh');
  // Detached, so that a signal to the tests' process group leaves it to clean up.
  const child = spawn('bash', [script, cgroup, imageFolder, nodePrefix, projectRoot], {
    detached: true,
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  let complaints = '';
  child.stderr.on('data', (text) => {
    complaints += text;
  });
  const exited = new Promise((resolve) => child.once('exit', resolve));
  return {
    failure: exited.then(() => new Error(`The container did not boot:\n${complaints}`)),
    hasExited: () => child.exitCode !== null,
    async stop() {
      child.stdin.destroy();
      await exited;
    },
  };
}

/**
 * Boots Debian with systemd, on a throw-away overlay and with only a loopback network. `node`, `program` and `checkout`
 * are paths inside it; the last is read-only. `node` and `npm` are on the PATH, and `npm -g` installs in /usr/local.
 */
export async function bootMachine(builtProgram) {
  const ownCgroup = /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))[1];
  const cgroup = join(cgroupTree, ownCgroup, `sysgate-rig-${randomUUID()}`);
  const { failure, hasExited, stop } = launch(cgroup);
  let initPid = '';

  /** How to start `argv` inside, in `/`. It gets the user's HOME, USER and SHELL, a PATH and `env`, but no login session. */
  function command(argv, { user = 'root', env = {} } = {}) {
    const variables = Object.entries({ PATH, LANG: 'C.UTF-8', ...env }).map(([name, value]) => `${name}=${value}`);
    const enter = ['nsenter', '--target', initPid, '--all', '/usr/bin/env', '-i', `PATH=${PATH}`];
    const inside = ['sh', '-c', BECOME_USER, user, 'env', ...variables, ...argv];
    return { command: 'sh', args: ['-c', JOIN_CGROUP, join(cgroup, 'payload/tests'), ...enter, ...inside] };
  }

  /** Runs an argv, or a bash script that stops at its first failure. */
  function exec(what, { input = '', ...options } = {}) {
    return run(command(typeof what === 'string' ? ['bash', '-ec', what] : what, options), input);
  }

  async function requireRunning() {
    [initPid] = readFileSync(join(cgroup, 'payload/init.scope/cgroup.procs'), 'utf8').split('\n');
    const { stdout, stderr } = await exec(['systemctl', 'is-system-running']);
    if (!/^(running|degraded)/.test(stdout)) throw new Error(`systemd is not up: ${stdout}${stderr}`);
  }

  const deadline = performance.now() + BOOT_MS;
  let error;
  do {
    error = await Promise.race([failure, sleep(100).then(requireRunning)]).catch((fault) => fault);
  } while (error && !hasExited() && performance.now() < deadline);
  if (error) {
    await stop();
    throw error;
  }
  const program = join(CHECKOUT, relative(projectRoot, builtProgram));
  const fromOutside = (path) => `/proc/${initPid}/root${path}`;
  return { exec, command, stop, fromOutside, cgroup, program, node: '/usr/local/bin/node', checkout: CHECKOUT };
}
