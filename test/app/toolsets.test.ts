import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TOOLSET_NAMES } from '../../src/config/builtins.ts';
import { runCli } from '../helpers/cli.ts';
import { configFile, projectRoot, tempFolder } from '../helpers/files.ts';
import { caller, openGateway } from '../helpers/gateway.ts';

async function toolsetTools(spec, flags) {
  const { gateway } = await openGateway(configFile(spec), flags);
  return gateway
    .listTools(caller)
    .map(({ name }) => name)
    .filter((name) => /^[a-z]/.test(name));
}

test('a toolset is off until the file or --enable names it', async () => {
  expect(await toolsetTools({ tools: [] })).toEqual([]);
  expect(await toolsetTools('spec:\n  builtins:\n    shell:\n')).toEqual(['shell_execute']);
  expect(await toolsetTools({ builtins: { shell: {} } }, { enable: 'files, sudo' })).toEqual([
    'shell_execute',
    'file_edit',
    'sudo_execute',
  ]);
  expect(await toolsetTools({ builtins: { dialogs: { tools: ['notify'] } } })).toEqual(['notify']);
});

test.each([true, 'yes', ['shell_execute'], 'shell_execute'])(
  'confirm: %j guards a built-in, also under --enable',
  async (confirm) => {
    const made = join(tempFolder(), 'made');
    const { call } = await openGateway(
      configFile({ builtins: { shell: { confirm } }, approvals: { via: ['client'] } }),
      { enable: 'shell' },
    );
    expect((await call('shell_execute', { command: `touch ${made}` })).text).toContain("it needs a person's approval");
    expect(existsSync(made)).toBe(false);
  },
);

test.each([
  [
    { builtins: { shell: { confirm: ['shell_exec'] } } },
    {},
    /:\d+:\d+ error: the shell toolset has no tool "shell_exec". Did you mean "shell_execute"/,
  ],
  [{ builtins: { systemd: { tools: ['service_control'] } } }, {}, /has no tool "service_control"/],
  ['spec:\n  builtins:\n    shell:\n      confirm:\n', {}, /sysgate.yaml:4:/],
  [{ builtins: { shel: {} } }, {}, /did you mean "shell"/i],
  [{ builtins: { shell: false } }, {}, /shell/],
  [{ tools: [] }, { enable: 'dialog' }, /--enable names "dialog", which is no toolset. Did you mean "dialogs"/],
  [
    { builtins: { dialogs: {} }, tools: [{ name: 'notify', description: 'd', command: 'true' }] },
    {},
    /name of a built-in tool/,
  ],
])('%j with %j is refused', async (spec, flags, message) => {
  await expect(openGateway(configFile(spec), flags)).rejects.toThrow(message);
});

test.each([
  ['notification', 'notify'],
  ['ask the user a question', 'ask_user'],
  ['run a command', 'shell_execute'],
  ['install a package as root', 'sudo_execute'],
  ['edit a file', 'file_edit'],
  ['open a url in the browser', 'xdg_open'],
])('on the desktop preset, "%s" finds %s first', async (query, name) => {
  const { call } = await openGateway(join(projectRoot, 'config/desktop.yaml'));
  expect((await call('linux_system_tool_search', { query })).text.split(':')[0]).toBe(name);
});

test('doctor reports on every toolset, and fails only for one that is on', async () => {
  const config = configFile({ builtins: { files: { roots: ['/no/such/folder'] } } });
  const broken = await runCli(['doctor', '--config', config]);
  expect(broken.code).toBe(1);
  expect(broken.stdout).toMatch(/files \(on\)\n {2}missing {2}.*\/no\/such\/folder.*\n +fix: /);

  const sound = await runCli(['doctor', '--json', '--enable', 'shell', '--config', configFile({ tools: [] })]);
  const { healthy, toolsets } = JSON.parse(sound.stdout);
  expect([sound.code, healthy]).toEqual([0, true]);
  expect(toolsets.filter(({ findings }) => findings.length > 0).map(({ toolset }) => toolset)).toEqual(TOOLSET_NAMES);
});
