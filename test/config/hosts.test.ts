import { appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { Sources } from '../../src/config/sources.ts';
import { configFile } from '../helpers/files.ts';
import { faults, sound, toolFile } from './helpers.ts';

test('hosts load with their groups, and ssh with its defaults', () => {
  const spec =
    'spec:\n  ssh: { configFile: ssh_config }\n  hosts:\n    web-01: { groups: web, port: 22 }\n    db-01:\n';
  const { fleet, file, inputs } = sound(spec, { ssh_config: '' });
  expect(fleet.hosts).toEqual([
    { name: 'web-01', groups: ['web'], port: 22 },
    { name: 'db-01', groups: [] },
  ]);
  expect(fleet.ssh).toMatchObject({ configFile: join(dirname(file), 'ssh_config'), connectTimeoutSeconds: 10 });
  expect(inputs.files).toContain(fleet.ssh.configFile);
});

test.each([
  ['hosts: { "-oProxyCommand=x": {} }', 'cannot name a host'],
  ['hosts: { "a,b": {} }', 'cannot name a host'],
  ['hosts: { a: { groups: ["w*"] } }', 'cannot name a group'],
  ['hosts: { a: { address: "$(x)" } }', 'is no address'],
  ['hosts: { a: { user: "-l x" } }', 'is no user'],
  ['inventory: { ansible: absent.ini }', 'absent.ini does not exist'],
])('%s is refused', (line, message) => {
  expect(faults(`spec:\n  ${line}\n`)).toEqual([expect.stringContaining(message)]);
});

test.each([
  [['rollout: { batch: 2 }'], 'has "rollout" but no "hosts"'],
  [['hosts: web', 'workingDir: app'], 'write this path from "/"'],
  [['hosts: web', 'parameters: [{ name: f, type: file, under: ~/logs }]'], 'write this path from "/"'],
  [['hosts: web', 'parameters: [{ name: f, type: tmpFile }]'], 'no scratch space'],
  [['hosts: web', 'parameters: [host]'], 'rename this parameter'],
])('a tool with %j is refused', (lines, message) => {
  expect(faults(toolFile('command: date', ...lines))).toEqual([expect.stringContaining(message)]);
});

const PROJECT = ['ansible.cfg', 'group_vars/all.yml', 'prod/hosts', 'prod/host_vars/web/vars.yml'];

test.each(PROJECT)("an edit of an Ansible project's %s is a change of the config", async (name) => {
  const files = Object.fromEntries(PROJECT.map((path) => [`infra/${path}`, '\n']));
  const config = configFile({ inventory: { ansible: 'infra/prod' } }, files);
  const sources = new Sources();
  loadConfig({ config }, {}, sources);
  expect(await sources.look()).toBe(sources.asLoaded);
  appendFileSync(join(dirname(config), 'infra', name), '# edited\n');
  expect(await sources.look()).not.toBe(sources.asLoaded);
  expect(sources.haveOtherInputsChanged()).toBe(true);
});

test("the ssh config and the vault's password that an ansible.cfg names are among the gateway's own files", () => {
  const settings = '[defaults]\nvault_password_file = .vault\n[ssh_connection]\nssh_args = -C -F ./jump.cfg\n';
  const config = configFile({ inventory: { ansible: 'hosts' } }, { hosts: '\n', 'ansible.cfg': settings });
  expect(loadConfig({ config }, {}).config.inputs).toMatchObject({
    files: expect.arrayContaining([join(dirname(config), 'jump.cfg')]),
    tokenFiles: [join(dirname(config), '.vault')],
  });
});
