import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, inject, test } from 'vitest';
import { createLogger } from '../../src/app/logger.ts';
import { tempFolder } from '../helpers/files.ts';
import { connect, spawnProgram, startServer } from '../helpers/server.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { expectEnded, fixture, gatedCall, hangingCall, initialize, rpc, send } from '../server/http/rig.ts';

function startStdio(...args) {
  const program = spawnProgram(['--config', fixture, '--transport', 'stdio', ...args]);
  const lines = [];
  const reader = createInterface(program.child.stdout).on('line', (line) => lines.push(line));
  const write = (...messages) => program.child.stdin.write(messages.map((m) => `${JSON.stringify(m)}\n`).join(''));
  write(initialize, rpc(undefined, 'notifications/initialized'));
  return { ...program, lines, write, outputEnded: new Promise((resolve) => reader.on('close', resolve)) };
}

const greet = (id) => rpc(id, 'tools/call', { name: 'Greet', arguments: { who: 'you' } });

describe('on stdio', () => {
  test('piped requests are answered with nothing but protocol, and a call that hangs is ended', async () => {
    const { child, write, lines, exited, outputEnded } = startStdio('--verbose');
    const hanging = hangingCall();
    write(greet(1), rpc(2, 'tools/call', hanging.params));
    child.stdin.end();
    const pid = await hanging.started();
    expect(await exited).toBe(0);
    await outputEnded;
    const messages = lines.map((line) => JSON.parse(line));
    expect(messages.every(({ jsonrpc }) => jsonrpc === '2.0')).toBe(true);
    expect(messages.find(({ id }) => id === 1).result.content[0].text).toBe('Hello, you');
    await expectEnded(pid);
  });

  test('SIGTERM ends running commands', async () => {
    const { write, stop } = startStdio();
    const hanging = hangingCall();
    write(rpc(1, 'tools/call', hanging.params));
    const pid = await hanging.started();
    expect(await stop()).toBe(0);
    await expectEnded(pid);
  });

  test('a closed stderr does no harm', async () => {
    const { child, write, lines, stop } = startStdio('--verbose');
    child.stderr.destroy();
    write(greet(1));
    await expect.poll(() => lines.join()).toContain('Hello, you');
    expect(await stop()).toBe(0);
  });
});

test.each([
  ['SIGTERM', 'http-2026'],
  ['SIGTERM', 'http-2025'],
  ['SIGINT', 'sse'],
])('%s lets a short %s call answer, ends a long one, and exits 0', async (signal, kind) => {
  const server = await startServer(fixture);
  const client = await connect(kind, server);
  const [gated, hanging] = [gatedCall(), hangingCall()];
  const answer = client.callTool(gated.params);
  client.callTool(hanging.params).catch(() => {});
  const pid = await hanging.started();
  await gated.started();

  const exited = server.stop(signal);
  await expect.poll(server.stderr).toContain('Stopping');
  gated.release();
  expect((await answer).content[0].text).toMatch(/opened$/);
  expect(await exited).toBe(0);
  await expectEnded(pid);
});

test.each([
  ['stdio-2025', []],
  ['http-2025', ['express']],
  ['sse', ['express', '@modelcontextprotocol/sdk']],
])('serving %s loads only the libraries that it needs', async (kind, expected) => {
  // V8's coverage report counts each function's calls, and the bundle names a module's function after its file.
  const reports = tempFolder();
  // Code from the cache is not counted, and another V8 flag voids the cache.
  const env = { NODE_V8_COVERAGE: reports, NODE_OPTIONS: '--stack-trace-limit=11' };
  const server = kind === 'stdio-2025' ? undefined : await startServer(fixture, { env });
  await (await connect(kind, server ?? fixture, { env })).close();
  await server?.stop();
  const ran = readdirSync(reports)
    .flatMap((name) => JSON.parse(readFileSync(join(reports, name), 'utf8')).result)
    .flatMap(({ functions }) => functions.filter(({ ranges }) => ranges[0].count > 0));
  const isLoaded = (name) => ran.some(({ functionName }) => functionName.includes(`node_modules/${name}/`));
  expect(['pino', 'pino-pretty', 'express', '@modelcontextprotocol/sdk'].filter(isLoaded)).toEqual([
    'pino',
    ...expected,
  ]);
});

describeNeeding(
  'in a network namespace of its own',
  { 'unshare with network namespaces': spawnSync('unshare', ['-rn', 'true']).status === 0 },
  () => {
    test('listening on every address with no authentication draws a warning', () => {
      const script = 'coproc { exec "$@" 2>&1; }; sed "/\\"Listening\\"/q" <&"${COPROC[0]}"; kill "$COPROC_PID"; wait';
      const program = [
        process.execPath,
        inject('program'),
        '--config',
        fixture,
        '--listen-addr',
        ':0',
        '--auth',
        'none',
      ];
      const { stdout } = spawnSync('unshare', ['-rn', 'bash', '-c', script, '-', ...program], { timeout: 30_000 });
      expect(String(stdout)).toContain('Listening beyond loopback');
    });
  },
);

describe('the log', () => {
  test('drops and counts lines while stderr is unread, and holds up neither requests nor the exit', async () => {
    const { url, child, stderr, stop } = await startServer(fixture, { args: ['--verbose'] });
    const flood = async () => {
      child.stderr.pause();
      for (let id = 0; id < 24; id++)
        expect((await send(url, { body: rpc(id, 'x'.repeat(100_000)) })).status).toBe(400);
    };
    await flood();
    child.stderr.resume();
    await expect.poll(() => /"lines":\d+,"msg":"Log lines were dropped/.test(stderr())).toBe(true);
    expect(stderr().length).toBeLessThan(2_000_000);
    await flood();
    expect(await stop()).toBe(0);
  });

  const hostile = 'a\u001b[2J\u009b\u202e\nb';

  test('is JSON with controls escaped off a terminal', async () => {
    const stream = new PassThrough({ encoding: 'utf8' });
    (await createLogger({ stream })).info({ caller: hostile }, 'Called');
    const line = stream.read();
    expect(line).toMatch(/^[ -~]+\n$/);
    expect(JSON.parse(line)).toMatchObject({ level: 'info', msg: 'Called', caller: hostile });
  });

  test('is readable with controls escaped on a terminal', async () => {
    const stream = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY: true });
    (await createLogger({ stream })).info({ caller: hostile, tool: hostile }, 'Called');
    const line = stripVTControlCharacters(stream.read());
    expect(line).toMatch(/^\[[\d:]+\] INFO[ -~]+Called[ -~]+\n$/);
    expect(line).toContain('a\\u001b[2J');
  });
});
