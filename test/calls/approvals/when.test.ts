// Which calls are put to a person, and which are not.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkConfig } from '../../../src/app/wiring.ts';
import { needsApproval } from '../../../src/catalog/tool.ts';
import { configFile, projectRoot } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { collect } from '../../state/history-contract.ts';

const ASKED = 'Status: pending';

async function open(spec, files = {}) {
  const config = configFile({ approvals: { via: ['cli'] }, maxAsyncTasks: 100, ...spec }, files);
  const opened = await openGateway(config);
  const asks = async (name, args) => (await opened.call(name, args)).text.includes(ASKED);
  return { ...opened, asks, path: (name) => join(dirname(config), name) };
}

const faultsOf = async (spec) =>
  (await checkConfig({ config: configFile(spec) })).diagnostics.map(({ message }) => message).join('\n');

describe('confirm: changes', () => {
  const edit = { file_path: 'a.txt', operation: 'replace', old_text: 'old', replacement: 'new' };

  test('viewing and dry runs do not ask, an edit does, and the history tells them apart alike', async () => {
    const files = { roots: ['notes'], confirm: 'changes' };
    const { call, asks, path, gateway } = await open({ builtins: { files } }, { 'notes/a.txt': 'old\n' });
    expect((await call('file_edit', { file_path: 'a.txt', operation: 'view' })).text).toContain('old');
    expect((await call('file_edit', { ...edit, dry_run: true, create_backup: true })).text).toContain('+new');
    expect(await asks('file_edit', edit)).toBe(true);
    expect(await asks('file_edit', { ...edit, dry_run: 'false' })).toBe(true);
    expect(readFileSync(path('notes/a.txt'), 'utf8')).toBe('old\n');
    const recorded = (await collect(gateway.audit.history)).map(({ line }) => line.changes);
    expect(recorded).toEqual([true, true, false, false]);
  });

  test('every toolset takes it, and asks for all but what only looks', async () => {
    const names = ['systemd', 'shell', 'files', 'dialogs', 'sudo', 'desktop'];
    const builtins = Object.fromEntries(names.map((name) => [name, { confirm: 'changes' }]));
    Object.assign(builtins.systemd, { control: true });
    const { catalog } = await checkConfig({ config: configFile({ builtins }) });
    const asks = (name, args = {}) =>
      needsApproval(
        catalog.tools.find((tool) => tool.name === name),
        args,
      );
    const changing = ['service_control', 'shell_execute', 'sudo_execute', 'xdg_open', 'desktop_click'];
    expect(changing.filter((name) => !asks(name))).toEqual([]);
    expect(['get_unit_file', 'ask_user', 'desktop_snapshot', 'desktop_launch'].filter((name) => asks(name))).toEqual(
      [],
    );
    expect(['get', 'set'].map((action) => asks('desktop_clipboard', { action }))).toEqual([false, true]);
    expect(asks('desktop_launch', { app: 'xterm' })).toBe(true);
  });

  test('a tool that is named beside it always asks, and a misspelling is an error', async () => {
    const files = { roots: ['.'], confirm: ['changes', 'file_edit'] };
    const { asks } = await open({ builtins: { files } }, { 'a.txt': 'old\n' });
    expect(await asks('file_edit', { file_path: 'a.txt', operation: 'view' })).toBe(true);
    expect(await faultsOf({ builtins: { files: { confirm: 'change' } } })).toContain('Did you mean "changes"');
  });

  test('the desktop config has it', async () => {
    const { catalog } = await checkConfig({ config: join(projectRoot, 'config/desktop.yaml') });
    const fileEdit = catalog.tools.find(({ name }) => name === 'file_edit');
    expect(['view', 'append'].map((operation) => needsApproval(fileEdit, { operation }))).toEqual([false, true]);
  });
});

describe('confirmWhen', () => {
  const parameters = [
    { name: 'env', default: 'staging' },
    { name: 'force', type: 'boolean', default: false },
    { name: 'count', type: 'number', default: 1 },
    { name: 'parts', type: 'array', required: false },
    { name: 'size', enum: ['small', 'large'], default: 'small' },
    { name: 'file', type: 'path', required: false },
  ];
  const deploy = (more) => ({ name: 'Deploy', description: 'd', command: 'true', parameters, ...more });
  const hosts = { web1: { groups: ['staging'] }, web2: { groups: ['production'] } };

  test('asks when any one argument has a listed value, however it is spelt', async () => {
    const confirmWhen = { env: 'production', force: ['yes'], count: ['0.0'], parts: ['db'] };
    const { asks } = await open({ tools: [deploy({ confirmWhen })] });
    const guarded = [
      { env: 'production' },
      { env: ' Production' },
      { force: true },
      { count: 0 },
      { parts: ['a', 'db'] },
    ];
    for (const args of guarded) expect(await asks('Deploy', args), JSON.stringify(args)).toBe(true);
    for (const args of [{}, { env: 'test', force: false, count: 2, parts: ['a'] }]) {
      expect(await asks('Deploy', args), JSON.stringify(args)).toBe(false);
    }
  });

  test('a default counts as a value', async () => {
    const { asks } = await open({ tools: [deploy({ confirm: 'Sure?', confirmWhen: { env: ['staging'] } })] });
    expect([await asks('Deploy', {}), await asks('Deploy', { env: 'test' })]).toEqual([true, false]);
  });

  test('`host` takes groups, by whatever name a call reaches their hosts', async () => {
    const tools = [deploy({ hosts: ['all'], parameters: [], confirmWhen: { host: ['production'] } })];
    const [tool] = (await checkConfig({ config: configFile({ hosts, tools }) })).catalog.tools;
    const asks = async (host) =>
      needsApproval(tool, await tool.prepare({ host }, { caller: { name: 'ops', roles: [] } }));
    const names = ['production', 'web2', 'web*', 'all', 'staging, web2', 'staging', 'web1'];
    expect(await Promise.all(names.map(asks))).toEqual([true, true, true, true, true, false, false]);
  });

  test.each([
    [{ confirmWhen: { envs: ['production'] } }, 'no parameter "envs". Did you mean "env"'],
    [{ confirmWhen: { size: ['huge'] } }, 'write one of small, large'],
    [{ confirmWhen: { count: ['many'] } }, '"count" is never "many"'],
    [{ confirmWhen: { file: ['/etc/hosts'] } }, 'many spellings'],
    [{ confirmWhen: { env: [] } }, 'env'],
    [{ confirmWhen: {} }, 'confirmWhen'],
    [{ confirmWhen: null }, 'confirmWhen'],
    [{ confirmWhen: { host: ['production'] } }, 'no parameter "host"'],
    [{ confirmWhen: { host: ['prodution'] }, hosts: ['all'], parameters: [] }, 'Did you mean "production"'],
  ])('%j, which would guard nothing, is an error', async (more, message) => {
    expect(await faultsOf({ hosts, tools: [deploy(more)] })).toContain(message);
  });
});

describe('a call that would be refused', () => {
  const builtins = Object.fromEntries(['files', 'shell', 'sudo', 'dialogs'].map((name) => [name, { confirm: true }]));
  const spec = {
    builtins: { ...builtins, files: { roots: ['notes'], confirm: true } },
    tools: [{ name: 'List', description: 'd', command: 'ls {{name}}', parameters: ['name'], confirm: true }],
  };
  const create = { operation: 'create', content: 'x' };

  test('is refused before anyone is asked', async () => {
    const { call, pending, path } = await open(spec, { 'notes/a.txt': 'old\n' });
    for (const [name, args, message] of [
      ['file_edit', { ...create, file_path: path('outside') }, 'leads outside'],
      ['file_edit', { operation: 'view', file_path: '../sysgate.yaml' }, 'leads outside'],
      ['file_edit', { ...create, file_path: 'a.txt' }, 'exists already'],
      ['file_edit', { operation: 'delete_line', line_number: 1, file_path: 'b.txt' }, 'does not exist'],
      ['file_edit', { operation: 'replace', file_path: 'a.txt' }, 'replace needs'],
      ['shell_execute', { command: 'true', working_dir: '/no/such' }, 'working_dir'],
      ['sudo_execute', { command: ' ' }, 'is empty'],
      ['xdg_open', { target: 'javascript:alert(1)' }, 'javascript'],
      ['List', { name: '--all' }, '"name"'],
    ]) {
      expect(await call(name, args), name).toMatchObject({ isError: true, text: expect.stringContaining(message) });
    }
    expect(await pending.queue.list()).toEqual([]);
    expect(existsSync(path('outside'))).toBe(false);
  });

  test('tells nothing of what a file holds, where a view needs approval', async () => {
    const { asks } = await open(spec, { 'notes/a.txt': 'old\n' });
    const guess = { file_path: 'a.txt', operation: 'replace', old_text: 'wrong guess', replacement: '' };
    expect(await asks('file_edit', guess)).toBe(true);
  });
});
