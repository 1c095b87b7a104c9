import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkConfig } from '../../src/app/wiring.ts';
import { runCli, startCli } from '../helpers/cli.ts';
import { configFile } from '../helpers/files.ts';
import { openGateway } from '../helpers/gateway.ts';
import { describeNeeding, hasProgram } from '../helpers/suites.ts';

const hosts = { 'web-01': { groups: ['web'] } };
const tools = (rest = {}) => [{ name: 'T', description: 'A test.', command: 'true', hosts: ['web'], ...rest }];

async function problems(spec, files = {}) {
  const { diagnostics } = await checkConfig({ config: configFile(spec, files) });
  return diagnostics.map(({ severity, message }) => `${severity}: ${message}`);
}

test.each([
  [{ tools: tools() }, /^error: the config has no hosts/],
  [{ builtins: { shell: { hosts: ['web'] } } }, /^error: the config has no hosts/],
  [{ hosts, builtins: { systemd: { rollout: { batch: 2 } } } }, /^error: "rollout" needs "hosts"/],
  [{ hosts, tools: tools({ hosts: ['web-1'] }) }, /^error: "web-1" is no host or group\. Did you mean "web-01"/],
  [{ hosts, roles: { ops: { hosts: ['db'] } } }, /^warning: "db" is no host or group/],
])('%j is reported', async (spec, message) => {
  expect(await problems(spec)).toContainEqual(expect.stringMatching(message));
});

test.each([
  { write: ['/srv'] },
  { hide: ['/srv'] },
  { network: false },
  { groups: ['adm'] },
  { capabilities: ['CAP_NET_ADMIN'] },
  { memoryMax: '1G' },
  { maxProcesses: 9 },
])('a profile with %j cannot be used on a host', async (rights) => {
  const spec = { hosts, profiles: { p: { user: 'app', ...rights } }, tools: tools({ profile: 'p' }) };
  const message = `error: profile "p" has "${Object.keys(rights)[0]}", which cannot be enforced on another host`;
  expect(await problems(spec)).toEqual([expect.stringContaining(message)]);
});

test('a toolset whose hosts are missing gets that one error', async () => {
  const systemd = { hosts: ['web'], control: true, confirm: ['service_control'] };
  expect(await problems({ builtins: { systemd } })).toEqual([expect.stringMatching(/^error: the config has no hosts/)]);
});

test('a user and a required program need not exist on this machine', async () => {
  const spec = {
    hosts,
    profiles: { p: { user: 'only-there' } },
    tools: tools({ profile: 'p', requires: ['only-there'] }),
  };
  expect(await problems(spec)).toEqual([]);
});

test('a script that is too long to send is an error', async () => {
  const files = { big: `#!/usr/bin/perl\n${'#\n'.repeat(70_000)}` };
  expect(await problems({ hosts, tools: tools({ command: './big' }) }, files)).toEqual([
    expect.stringContaining('is over 128 KiB'),
  ]);
});

test.each([
  ['nope', '"nope" is no host or group. There are: web-01, web, all.'],
  ['web,!web-01', '"!web-01" is no host or group. Hosts cannot be excluded; name the ones that you want.'],
  ['web-1', '"web-1" is no host or group. Did you mean "web-01"?'],
])('sysgate hosts %s names the mistake, and speaks of no tool', async (name, message) => {
  const { code, stdout, stderr } = await runCli(['hosts', name, '--config', configFile({ hosts })]);
  expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: '', stderr: `${message}\n` });
});

const INVENTORY = `
[front]
web-[01:02] ansible_user=deploy
[back]
db ansible_host=127.0.0.9 ansible_port=2222 ansible_ssh_private_key_file=/keys/db
localhost ansible_connection=local
odd ansible_host="{{ later }}"
keyed ansible_ssh_private_key_file="{{ inventory_dir }}/key"
spaced ansible_host="a b"
[prod:children]
front
back
`;

describeNeeding('an Ansible inventory', { 'ansible-core': hasProgram('ansible-inventory') }, () => {
  test('gives hosts, nested groups and the ways to reach them, and the config adds to it', async () => {
    const spec = { inventory: { ansible: 'hosts.ini' }, hosts: { db: { groups: ['sql'], user: 'dba' } } };
    const { hosts, config, logs } = await openGateway(configFile(spec, { 'hosts.ini': INVENTORY }));
    const found = hosts
      .fleetOf(config)
      .hosts.map(({ ranks, ...host }) => ({ ...host, groups: host.groups.toSorted() }));
    expect(found.toSorted((a, b) => a.name.localeCompare(b.name))).toEqual([
      {
        name: 'db',
        groups: ['back', 'prod', 'sql'],
        address: '127.0.0.9',
        port: 2222,
        user: 'dba',
        identityFile: '/keys/db',
      },
      { name: 'keyed', groups: ['back', 'prod'], identityFile: join(config.file, '../key') },
      { name: 'web-01', groups: ['front', 'prod'], user: 'deploy' },
      { name: 'web-02', groups: ['front', 'prod'], user: 'deploy' },
    ]);
    expect(JSON.stringify(logs)).toMatch(/localhost.{2} is not reached by ssh.*is no address/);
    expect(JSON.stringify(logs)).toMatch(/later.*is not filled in/);
  });

  test.each(['hosts', 'doctor'])('sysgate %s names a host that is left out', async (command) => {
    const files = { 'hosts.ini': 'odd ansible_port="{{ port }}"\n' };
    const { stderr } = await runCli([command, '--config', configFile({ inventory: { ansible: 'hosts.ini' } }, files)]);
    expect(stderr).toContain('warning: a host is left out: host "odd"');
  });

  test('does not keep "check" from exiting once it has printed', async () => {
    const config = configFile({ inventory: { ansible: 'hosts.ini' } }, { 'hosts.ini': 'web\n' });
    const { child, finished } = startCli(['check', '--config', config]);
    await once(child.stdout, 'data');
    // A limit for a hang: an idle launcher lasts for 30 s.
    await expect.poll(() => child.exitCode, { timeout: 15_000 }).toBe(0);
    await finished;
  });

  test('that cannot be parsed is an error, not an empty fleet', async () => {
    expect(await problems({ inventory: { ansible: 'hosts.ini' } }, { 'hosts.ini': '[web\n' })).toEqual([
      expect.stringContaining('error: Ansible cannot read it'),
    ]);
  });
});
