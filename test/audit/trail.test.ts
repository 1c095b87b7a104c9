import { mkdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { configFile, tempFolder } from '../helpers/files.ts';
import { callContext, openGateway } from '../helpers/gateway.ts';
import { taskIdIn } from '../helpers/tasks.ts';

async function open(more = {}) {
  const file = join(tempFolder(), 'audit.jsonl');
  const parameters = [
    { name: 'code', type: 'integer', default: 0 },
    { name: 'note', required: false },
    { name: 'key', secret: true, required: false },
  ];
  const tools = [
    { name: 'Exit', description: 'd', command: 'exit {{code}}', parameters, readOnly: true },
    { name: 'Guarded', description: 'd', command: 'sleep 0.2; exit 3', confirm: true },
  ];
  const path = configFile({
    audit: { file },
    stateDir: tempFolder(),
    tools,
    resources: [{ uri: 'x://a', content: 'a' }],
    ...more,
  });
  const lines = (from = file) =>
    readFileSync(from, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter(({ kind }) => kind !== 'approval');
  return { ...(await openGateway(path)), path, file, lines };
}

test('each read and each refusal is one line, without secrets', async () => {
  const { call, read, lines, file } = await open();
  await call('Exit', { key: 'hunter2', note: 'a\n\u202e\u009b' });
  await call('Exit', { code: 2 });
  await call('Exit', { code: 'x', kee: 'hunter2' });
  await call('Missing', { key: 'hunter2' }).catch(() => {});
  await read('x://a');
  expect(lines()).toMatchObject([
    {
      caller: 'tester',
      kind: 'tool',
      name: 'Exit',
      arguments: { key: '[secret]', note: 'a\n\u202e\u009b' },
      outcome: 'ok',
      durationMs: expect.any(Number),
    },
    { outcome: 'error', exitCode: 2 },
    { outcome: 'refused', reason: 'invalid_arguments', arguments: { code: 'x', kee: '[secret]' } },
    { name: 'Missing', outcome: 'refused', reason: 'not_found' },
    { kind: 'resource', name: 'x://a', outcome: 'ok' },
  ]);
  expect(readFileSync(file, 'utf8')).not.toMatch(/hunter2|[\u202e\u009b]/);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('a command and the text for a file lose their secrets, but no command hides in their place', async () => {
  const { call, lines, file } = await open({ builtins: { shell: {} }, tmpDir: tempFolder() });
  const hiding = 'true password=a; echo hidden\npassword=b echo hidden';
  await call('shell_execute', { command: 'true mysql -pZqone --token "Zq two"' });
  await call('CreateFile', { path: 'app.yaml', content: 'host: db\npassword: Zq three' });
  await call('shell_execute', { command: hiding });
  expect(readFileSync(file, 'utf8')).not.toContain('Zq');
  expect(lines().filter(({ outcome }) => outcome === 'ok')).toMatchObject([
    { arguments: { command: 'true mysql -p[secret] --token "[secret]"' } },
    { arguments: { content: 'host: db\npassword: [secret]' } },
    { arguments: { command: 'true password=[secret]; echo hidden\npassword=b echo hidden' } },
  ]);
});

test('refusals by role and by rate are told apart', async () => {
  const { call, lines } = await open({ auth: 'none', roles: { anonymous: {} }, limits: { callsPerMinute: 1 } });
  await call('Exit').catch(() => {});
  await call('Exit');
  expect(lines().map(({ reason }) => reason)).toEqual(['forbidden', 'rate_limited']);
});

test.each([
  ['approve', { approval: { verdict: 'approved', channel: 'cli' }, outcome: 'error', exitCode: 3 }],
  ['deny', { approval: { verdict: 'denied', channel: 'cli' }, outcome: 'refused', reason: 'not_approved' }],
])('a task has a line for its start and one for its end, after %s', async (answer, ending) => {
  const { call, lines, path } = await open();
  const task = taskIdIn((await call('Guarded')).text);
  await runCli([answer, task, '--config', path]);
  await expect.poll(lines).toMatchObject([
    { outcome: 'started', task },
    { ...ending, task },
  ]);
});

test('rotation loses nothing, and a long value is cut', async () => {
  const { call, lines, file } = await open();
  await call('Exit');
  renameSync(file, `${file}.1`);
  await call('Exit', { note: 'x'.repeat(5000) });
  expect(lines(`${file}.1`)).toHaveLength(1);
  expect(lines().map((line) => line.arguments.note)).toEqual([`${'x'.repeat(4096)}[... 904 more]`]);
});

test('a file that cannot be written stops a start, but later only counts as lost', async () => {
  await expect(open({ audit: { file: '/no/such/audit.jsonl' } })).rejects.toThrow('Cannot write the audit file');
  const { call, file, gateway, logs } = await open();
  rmSync(file);
  mkdirSync(file);
  expect((await call('Exit')).isError).toBe(false);
  expect(logs.at(-1).message).toBe('Cannot write the audit file');
  expect((await gateway.audit.metrics()).body).toContain('sysgate_audit_lost_total 1');
});

test("metrics count calls, and never take a caller's text as a label", async () => {
  const { call, gateway } = await open();
  await Promise.all([
    call('Exit'),
    call('Exit'),
    call('Guarded'),
    gateway.callTool('made-up', {}, callContext()).catch(() => {}),
  ]);
  const { body } = await gateway.audit.metrics();
  expect(body).toContain('sysgate_calls_total{kind="tool",tool="Exit",outcome="ok"} 2');
  expect(body).toContain('sysgate_call_duration_seconds_count{tool="Exit"} 2');
  expect(body).toContain('sysgate_active_tasks 1');
  expect(body).not.toContain('made-up');
});
