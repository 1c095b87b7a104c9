// Three booted machines, each with its own systemd, sudo and sshd, behind one gateway.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { shellWord } from '../../../src/support/quoting.ts';
import { runCli } from '../../helpers/cli.ts';
import { removeFolder } from '../../helpers/live-folder.ts';
import { connect, startServer } from '../../helpers/server.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn, textCalls } from '../../helpers/tasks.ts';
import { makeKey, sshConfigText, sshdNeeds } from '../../rigs/sshd.js';
import { bootSystemd, systemdNeeds } from '../../rigs/systemd.ts';

const NAMES = ['web1', 'web2', 'web3'];

const setUp = (name, publicKey) => `
  useradd -m -p '*' -s /bin/sh -G systemd-journal ops
  install -D -m 644 <(echo '${publicKey}') /home/ops/.ssh/authorized_keys
  echo 'ops ALL=(root) NOPASSWD: /bin/bash' >/etc/sudoers.d/ops
  echo "127.0.0.1 localhost $(hostname)" >/etc/hosts
  echo ${name} >/etc/name
  echo nameserver 127.0.0.53 >/etc/resolv.conf
  systemctl start ssh nginx
  cat /etc/ssh/ssh_host_ed25519_key.pub`;

/** Joins stdin and stdout to the sshd on the machine's own loopback. */
const TO_SSHD = ['bash', '-c', 'exec 3<>/dev/tcp/127.0.0.1/22; cat <&3 & exec cat >&3'];

const SPEC = {
  stateDir: 'state',
  audit: { file: 'audit.jsonl' },
  approvals: { via: ['cli'] },
  ssh: { configFile: 'ssh_config', connectTimeoutSeconds: 45 },
  hosts: Object.fromEntries(NAMES.map((name) => [name, { groups: ['web'] }])),
  profiles: { admin: { user: 'root' }, database: { user: 'postgres' } },
  packs: [{ name: 'troubleshoot', hosts: ['web'] }],
  auth: 'none',
  builtins: {
    systemd: { hosts: ['web'], profile: 'admin', control: true, confirm: ['service_control'], rollout: { batch: 1 } },
  },
  tools: [
    {
      name: 'AsRoot',
      hosts: ['web1'],
      profile: 'admin',
      command: 'id -un; sleep {{s}} & sleep {{s}}',
      parameters: [{ name: 's', type: 'number' }],
      timeoutSeconds: 3,
    },
    { name: 'AsPostgres', hosts: ['web1'], profile: 'database', command: 'id -un' },
    {
      name: 'RestartSshd',
      hosts: ['web1'],
      profile: 'admin',
      async: true,
      command: 'sleep 1; systemctl restart ssh; cat /etc/name',
    },
  ],
};

describeNeeding('booted hosts', { ...systemdNeeds, ...sshdNeeds }, () => {
  const machines = {};
  let folder, config, call;

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'sysgate-fleet-'));
    return async () => {
      await Promise.all(Object.values(machines).map((machine) => machine.stop()));
      removeFolder(folder);
    };
  });

  beforeAll(async () => {
    const publicKey = makeKey(join(folder, 'client_key'));
    const boot = async (name) => {
      machines[name] = await bootSystemd();
      const { stdout: hostKey, code, stderr } = await machines[name].exec(setUp(name, publicKey));
      expect(code, stderr).toBe(0);
      const { command, args } = machines[name].command(TO_SSHD);
      return { name, hostKey, proxy: [command, ...args].map(shellWord).join(' ') };
    };
    const booted = await Promise.all(NAMES.map(boot));
    writeFileSync(join(folder, 'known_hosts'), booted.map(({ name, hostKey }) => `${name} ${hostKey}`).join(''));
    const options = booted.map(({ name, proxy }) => [name, { HostKeyAlias: name, ProxyCommand: proxy, User: 'ops' }]);
    writeFileSync(join(folder, 'ssh_config'), sshConfigText(folder, Object.fromEntries(options)));
    config = join(folder, 'sysgate.yaml');
    writeFileSync(config, JSON.stringify({ spec: SPEC }));
    const server = await startServer(config);
    call = textCalls(await connect('http-2025', server));
    return server.stop;
  }, 240_000);

  const nginxPids = () =>
    Promise.all(NAMES.map(async (name) => (await machines[name].exec('systemctl show -P MainPID nginx')).stdout));

  test('Triage across the group finds the one sick host', async () => {
    await machines.web3.exec(
      'mkdir /srv/data; mount -t tmpfs -o size=16m tmpfs /srv/data; yes >/srv/data/app.log || true',
    );
    const text = await call('Triage', { host: 'web' });
    const entries = text.split(/\n(?=ok: )/);
    expect(entries[0]).toBe('3 hosts: 3 ok.');
    expect(entries.filter((entry) => entry.includes('/srv/data'))).toEqual([
      expect.stringMatching(/^ok: web3\n.*\| CRITICAL: The file system \/srv\/data is 100% full/s),
    ]);
    const [, hint] = /Next: LargestFiles (.*\/srv\/data.*)/.exec(text);
    expect(JSON.parse(hint)).toEqual({ host: 'web3', path: '/srv/data' });
    expect(await call('LargestFiles', JSON.parse(hint))).toContain('/srv/data/app.log');
  }, 120_000);

  test('one approval restarts a service in batches, and the first failure stops it', async () => {
    await machines.web2.exec('echo nonsense >>/etc/nginx/nginx.conf');
    const before = await nginxPids();
    const id = taskIdIn(await call('service_control', { host: 'web', name: 'nginx', action: 'restart' }));
    expect((await runCli(['approvals', '--config', config])).stdout).toContain('web1, web2, web3');
    expect(await nginxPids()).toEqual(before);
    expect((await runCli(['approve', id, '--config', config])).code).toBe(0);

    const text = await call('TaskStatus', { taskID: id, waitSeconds: 45 });
    expect(text).toMatch(
      /1 failed, 1 not touched, 1 ok\. It stopped early\.\nfailed: web2\n\| Could not restart nginx/,
    );
    expect(text).toMatch(/nginx\.conf.*\nnot touched: web3\nok: web1\n\| Ran restart on nginx/s);
    const after = await nginxPids();
    expect([after[0] !== before[0] && after[0] !== '0\n', after[1], after[2]]).toEqual([true, '0\n', before[2]]);

    const history = await runCli([
      'history',
      '--config',
      config,
      '--host',
      'web3',
      '--tool',
      'service_control',
      '--json',
    ]);
    expect(history.stdout.replace(/\s/g, '')).toContain(
      '[{"name":"web1","outcome":"ok"},{"name":"web2","outcome":"error"},{"name":"web3","outcome":"skipped"}]',
    );
    expect(await call('list_failed_services', {})).toMatch(
      /ok: web2\n.*nginx.*\nok: web1, web3\n\| No units have failed/s,
    );
  }, 120_000);

  test("a profile's user comes through sudo, and a timeout ends that user's processes", async () => {
    expect(await call('AsRoot', { s: 300 })).toBe('The command timed out after 3 s and was stopped.\nroot');
    expect((await machines.web1.exec(['pgrep', '-fx', 'sleep 300'])).stdout).toBe('');
    expect(await call('AsPostgres', {})).toMatch(/^web1: sudo on the host .*"ALL=\(postgres\) NOPASSWD: \/bin\/bash"/);
  });

  test('a task under sudo outlives its login session and a restart of sshd', async () => {
    const taskID = taskIdIn(await call('RestartSshd', {}));
    expect(await call('TaskStatus', { taskID, waitSeconds: 45 })).toMatch(/^Status: completed.*\nweb1$/s);
    await expect.poll(async () => (await machines.web1.exec('ls /var/tmp')).stdout).not.toContain('sysgate');
  });
});
