// An inventory means what it means to Ansible, which is given an ssh that only takes notes.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { randomFor } from '../../../bench/soak/random.js';
import { checkConfig } from '../../../src/app/wiring.ts';
import { resolveArgument } from '../../../src/hosts/selection.ts';
import { destinationWords } from '../../../src/hosts/ssh/target.ts';
import { runCli, runProgram } from '../../helpers/cli.ts';
import { configFile } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { sshConfigText, sshdNeeds } from '../../rigs/sshd.js';
import { sshdForSuite } from '../ssh/helpers.ts';
import { generateInventory } from './inventory-generator.ts';

const SEEDS = Array.from({ length: Number(process.env.INVENTORY_SEEDS ?? 6) }, (_, index) => index + 1);

async function load(files, inventory = 'hosts', spec = {}) {
  const file = configFile({ inventory: { ansible: inventory }, ...spec }, files);
  const { hosts, config, logs } = await openGateway(file);
  const fleet = hosts.fleetOf(config).hosts;
  const names = (pattern) => resolveArgument(pattern, fleet).map(({ name }) => name);
  return { folder: dirname(file), fleet, names, logs: JSON.stringify(logs) };
}

const problems = async (files, spec = {}) =>
  (await checkConfig({ config: configFile({ inventory: { ansible: 'hosts' }, ...spec }, files) })).diagnostics.map(
    ({ severity, message }) => `${severity}: ${message}`,
  );

/** The hosts of a play on each pattern, in its order. A pattern with no hosts is left out. */
async function ansiblesOrder(cwd, inventory, patterns) {
  const report = (hosts) => ({
    run_once: true,
    debug: { msg: `order ${hosts} {{ ansible_play_hosts_all | join(' ') }}` },
  });
  const plays = patterns.map((hosts) => ({ hosts, gather_facts: false, tasks: [report(hosts)] }));
  writeFileSync(join(cwd, 'plays.yml'), JSON.stringify(plays));
  const { stdout } = await runProgram('ansible-playbook', ['-i', inventory, 'plays.yml'], { cwd });
  return [...stdout.matchAll(/"order (\S+) (.*)"/g)].map(([, pattern, hosts]) => [pattern, hosts.split(' ')]);
}

/** What Ansible hands to ssh for each host. */
async function ansiblesLogins(cwd, inventory) {
  writeFileSync(join(cwd, 'ssh'), '#!/bin/sh\necho "$*" >> "$0.log"\n');
  chmodSync(join(cwd, 'ssh'), 0o755);
  const env = { ANSIBLE_SSH_EXECUTABLE: join(cwd, 'ssh'), ANSIBLE_SSH_ARGS: '' };
  await runProgram('ansible', ['all', '-i', inventory, '-m', 'raw', '-a', '{{ inventory_hostname }}'], { cwd, env });
  const lines = readFileSync(join(cwd, 'ssh.log'), 'utf8').trim().split('\n');
  return Object.fromEntries(
    lines.map((line) => {
      const [address, name] = line.split(' ').slice(-2);
      const [user, port, key] = ['User', 'Port', 'IdentityFile'].map(
        (option) => new RegExp(`-o ${option}="?([^" ]+)`).exec(line)?.[1],
      );
      return [name, { address, user, port: port && Number(port), key: key && resolve(cwd, key) }];
    }),
  );
}

describeNeeding('an inventory, beside Ansible', { 'ansible-core': hasProgram('ansible') }, () => {
  test.each(SEEDS)('seed %i gives the same hosts, order, address, user, port and key', async (seed) => {
    const { files, inventory, patterns } = generateInventory(randomFor(seed));
    const { folder, fleet, names } = await load(files, inventory);
    const theirs = await ansiblesOrder(folder, inventory, patterns);
    expect(theirs.length).toBeGreaterThan(5);
    expect(theirs.map(([pattern]) => [pattern, names(pattern)])).toEqual(theirs);
    const logins = fleet.map(({ name, address = name, user, port, identityFile: key }) => [
      name,
      { address, user, port, key },
    ]);
    expect(Object.fromEntries(logins)).toEqual(await ansiblesLogins(folder, inventory));
  });

  test("a group has its own order, a host's name outranks a group's, and the _ssh_ spelling wins", async () => {
    const hosts = `[db]\nprimary ansible_user=root\ndb ansible_user='CORP\\ops'\n[rolling]\nstandby1\nstandby2\nprimary\n[rolling:vars]\nansible_ssh_user=legacy\n`;
    const { fleet, names } = await load({ hosts });
    expect([names('rolling'), names('db')]).toEqual([['standby1', 'standby2', 'primary'], ['db']]);
    expect(fleet.slice(0, 2).map(({ user }) => user)).toEqual(['legacy', 'CORP\\ops']);

    for (const pattern of [
      'rolling:!primary',
      'rolling:&db',
      '&db',
      'rolling[0]',
      'rolling[0:1]',
      '~roll.*',
      'db:rolling',
    ]) {
      expect(() => names(pattern)).toThrow(/That kind of pattern is not supported; name the hosts that you want\.$/);
    }
  });

  test('a pattern that is not supported stops the load, in a tool and in a role', async () => {
    const hosts = ['web', '!web-01'];
    const spec = { tools: [{ name: 'T', description: 'A test.', command: 'true', hosts }], roles: { ops: { hosts } } };
    const error = expect.stringMatching(/^error: "!web-01".*cannot be excluded/);
    expect(await problems({ hosts: '[web]\nweb-01\n' }, spec)).toEqual([error, error]);
  });

  test('arguments for ssh are passed on in the order that Ansible gives them, or the host is left out', async () => {
    const files = {
      hosts: `inner ansible_user=u ansible_ssh_common_args="-q -o 'ProxyCommand=ssh -W %h:%p gate'"\nopen ansible_ssh_extra_args=-A\n`,
      'ansible.cfg': '[ssh_connection]\nssh_args = -C -F ssh.cfg -o ControlMaster=auto\n',
    };
    const { folder, fleet, logs } = await load(files);
    expect(fleet.map((host) => destinationWords({ host, ssh: {} }))).toEqual([
      ['-F', join(folder, 'ssh.cfg'), '-l', 'u', '-o', 'ProxyCommand=ssh -W %h:%p gate', 'inner'],
    ]);
    expect(logs).toMatch(/a host is left out: host .{2}open.{2} has arguments for ssh that cannot be used/);
  });

  test("it is read with a home folder that cannot be written, as in a first install's trial", async () => {
    vi.stubEnv('HOME', '/proc/none');
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await load({ hosts: 'box\n' })).names('all')).toEqual(['box']);
  });

  test('a vault is opened with the ansible.cfg beside the inventory, or named with the fix', async () => {
    const folder = dirname(configFile({}, { password: 'open sesame\n' }));
    const vault = [
      'encrypt_string',
      '--vault-password-file',
      join(folder, 'password'),
      '--name',
      'ansible_user',
      'hidden',
    ];
    const files = {
      hosts: 'box\n',
      'host_vars/box.yml': execFileSync('ansible-vault', vault, { stdio: 'pipe' }),
      password: 'open sesame\n',
    };
    const { fleet } = await load({ ...files, 'ansible.cfg': '[defaults]\nvault_password_file = password\n' });
    expect(fleet).toMatchObject([{ user: 'hidden' }]);
    expect(await problems(files)).toEqual([
      expect.stringMatching(/^error: it uses an Ansible vault.*vault_password_file/),
    ]);
  });
});

describeNeeding('an Ansible project', { 'ansible-core': hasProgram('ansible'), ...sshdNeeds }, () => {
  const sshd = sshdForSuite({ users: { deploy: '/bin/sh' } });

  test("relative paths for ssh start in its folder, and its options cannot make a host's key unknown", async () => {
    const relative = { Port: sshd.port, User: 'deploy', UserKnownHostsFile: 'known_hosts' };
    const file = configFile(
      { inventory: { ansible: 'infra/prod' }, ssh: { connectTimeoutSeconds: 30 } },
      {
        'infra/ansible.cfg': '[ssh_connection]\nssh_args = -F ssh.cfg -o UserKnownHostsFile=/dev/null\n',
        'infra/ssh.cfg': sshConfigText(sshd.folder, { gate: {}, stranger: { HostKeyAlias: 'other' } }, relative),
        'infra/known_hosts': readFileSync(join(sshd.folder, 'known_hosts'), 'utf8'),
        'infra/prod/hosts': `direct
inner ansible_ssh_common_args='-o ProxyCommand="ssh -F ssh.cfg -W %h:%p -q gate"'
broken ansible_ssh_common_args='-o ProxyCommand="ssh -F ssh.cfg -W %h:%p -q stranger"'
`,
      },
    );
    const { stdout } = await runCli(['hosts', '--config', file]);
    expect(stdout).toMatch(/^direct +ok.*\ninner +ok.*\nbroken +unknown host key/);
    expect(stdout).toContain(`"cd ${dirname(file)}/infra && ssh -F ssh.cfg stranger"`);
  });
});
