import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { configFile } from '../helpers/files.ts';
import { openGateway } from '../helpers/gateway.ts';
import { IS_QUICK } from '../helpers/quick.ts';
import { connect, startServer } from '../helpers/server.ts';
import { collect } from '../state/history-contract.ts';

const SLOW = { timeout: 20_000 };

const TOOLS = [
  { name: 'Look', command: 'true {{note}}', parameters: [{ name: 'note', default: '' }], readOnly: true },
  { name: 'Change', command: 'true {{note}}', parameters: [{ name: 'note', default: '' }] },
  { name: 'Slow', command: 'touch changed; until [ -e go ]; do sleep 0.05; done', workingDir: '.' },
  { name: 'Peek', command: 'cat state/history/calls.jsonl', workingDir: '.' },
  { name: 'Pin', command: 'true', parameters: [{ name: 'pin', type: 'integer', secret: true }, 'note'] },
].map((tool) => ({ description: 'A test.', ...tool }));

function site(spec = {}) {
  const config = configFile({ stateDir: 'state', tools: TOOLS, ...spec });
  const path = (...names) => join(dirname(config), ...names);
  return {
    config,
    path,
    calls: async (...args) =>
      JSON.parse((await runCli(['history', '--json', '--config', config, ...args])).stdout).calls,
    lines: () => readFileSync(path('state/history/calls.jsonl'), 'utf8').trim().split('\n').map(JSON.parse),
  };
}

test('with no option, each call is on record, and a change before it starts', async () => {
  const { config, lines, path } = site();
  const { call } = await openGateway(config);
  await call('Look');
  const seenByTheCommand = (await call('Peek')).text.trim().split('\n').map(JSON.parse);
  expect(seenByTheCommand).toMatchObject([
    { name: 'Look', changes: false, outcome: 'ok' },
    { name: 'Peek', changes: true, outcome: 'started' },
  ]);
  expect(lines().at(-1)).toMatchObject({ call: seenByTheCommand[1].call, changes: true, outcome: 'ok' });
  expect(statSync(path('state/history/calls.jsonl')).mode & 0o777).toBe(0o600);
});

test('a read is on record though its process exits at once', async () => {
  const { config, calls } = site();
  await runCli(['tool', 'Look', '--config', config], { needsProcess: true });
  expect(await calls()).toMatchObject([{ name: 'Look', outcome: 'ok' }]);
});

test('a gateway that has closed has written its reads', async () => {
  const { config, lines } = site();
  const { audit, close } = await openGateway(config);
  audit.record({ kind: 'tool', name: 'Look', changes: false, outcome: 'ok' });
  await close();
  expect(lines()).toMatchObject([{ name: 'Look' }]);
});

test('a refusal keeps the message that the caller got, without a secret', async () => {
  const { config } = site();
  const { call, gateway } = await openGateway(config);
  const told = await call('Pin', { pin: 'hunter2' });
  const unknown = await call('Chang').catch((error) => error);
  const [second, first] = (await collect(gateway.audit.history)).map(({ line }) => line);
  expect(first).toMatchObject({ reason: 'invalid_arguments', message: told.text });
  expect(second).toMatchObject({ reason: 'not_found', message: unknown.message });
  expect(JSON.stringify(first)).not.toContain('hunter2');
});

test.each([
  ['http-2025', 'SIGTERM'],
  ['http-2026', 'SIGKILL'],
  ['stdio-2025', 'SIGTERM'],
])('%s: a change shows while it runs, and reads as interrupted after %s', async (kind, signal) => {
  const { config, calls, lines, path } = site();
  const server = kind.startsWith('http') ? await startServer(config) : undefined;
  const client = await connect(kind, server ?? config);
  client.callTool({ name: 'Slow' }).catch(() => {});
  await expect.poll(() => existsSync(path('changed')), SLOW).toBe(true);
  expect(await calls()).toMatchObject([{ name: 'Slow', outcome: 'started' }]);

  if (server) await server.stop(signal);
  else process.kill(client.transport.pid, signal);
  await expect.poll(() => calls('--outcome', 'interrupted'), SLOW).toMatchObject([{ name: 'Slow', changes: true }]);
  expect('durationMs' in (await calls())[0]).toBe(signal === 'SIGTERM');
  const written = signal === 'SIGTERM' ? ['started', 'interrupted'] : ['started'];
  expect(lines().map(({ outcome }) => outcome)).toEqual(written);
});

test("a change that its caller cancels is not taken for the gateway's doing", async () => {
  const { config, lines, path } = site();
  const { call, close } = await openGateway(config);
  const caller = new AbortController();
  const called = call('Slow', {}, { signal: caller.signal });
  await expect.poll(() => existsSync(path('changed')), SLOW).toBe(true);
  caller.abort();
  await called;
  await close();
  expect(lines().map(({ outcome }) => outcome)).toEqual(['started', 'cancelled']);
});

test('stdio gateways on one folder keep within the limit, and lose only the oldest calls', async () => {
  const maxHistoryBytes = 2 ** 18;
  const { config, calls, path } = site({ limits: { maxHistoryBytes } });
  const COUNT = IS_QUICK ? 25 : 60;
  const clients = await Promise.all([0, 1, 2].map(() => connect('stdio-2025', config)));
  for (let number = 0; number < COUNT; number++) {
    const note = (who) => `${who} ${number} ${'x'.repeat(1000)}`;
    await Promise.all(
      clients.map((client, who) => client.callTool({ name: 'Change', arguments: { note: note(who) } })),
    );
  }

  const sizes = readdirSync(path('state/history')).map((name) => statSync(path('state/history', name)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(maxHistoryBytes);
  const kept = await calls('--limit', '1000');
  expect(new Set(kept.map(({ outcome }) => outcome))).toEqual(new Set(['ok']));
  for (const who of ['0', '1', '2']) {
    const own = kept.map((call) => call.arguments.note.split(' ')).filter(([name]) => name === who);
    expect(own.length).toBeGreaterThan(10);
    expect(own.map(([, number]) => Number(number))).toEqual(own.map((_, age) => COUNT - 1 - age));
  }
});

test('with an audit file, the lines go there alone', async () => {
  const { config, path } = site({ audit: { file: 'audit.jsonl' } });
  writeFileSync(path('go'), '');
  await (await openGateway(config)).call('Slow');
  expect(readFileSync(path('audit.jsonl'), 'utf8')).toMatch(/^.*"started".*\n.*"ok".*\n$/);
  expect(readdirSync(path('state/history'))).toEqual([]);
});
