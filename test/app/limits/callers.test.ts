import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectSocket } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { configFile } from '../../helpers/files.ts';
import { connectAny, IS_QUICK, startAnyServer } from '../../helpers/quick.ts';
import { startServer } from '../../helpers/server.ts';
import { initialize, send } from '../../server/http/rig.ts';
import { expectEdge, expectModestPeak, HEAP_CAP, LIGHT_LOAD, LIMITS, times, tool } from './rig.ts';

const BEHIND_PROXY = { auth: { proxy: { userHeader: 'X-User' } }, http: { trustedProxies: ['127.0.0.1'] } };
/** Below 256 sessions, a floor of 1,024 connections would hold instead. */
const limits = IS_QUICK ? { maxSessions: 275 } : {};
const CONNECTIONS = 4 * (limits.maxSessions ?? LIMITS.maxSessions);

async function openSocket(url) {
  const socket = connectSocket(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket.setEncoding('utf8');
}

test('one connection past 4 times maxSessions is dropped', async () => {
  const { url, pid } = await startServer(configFile({ auth: 'none', limits }), { env: HEAP_CAP });
  // Only a connection that has been let in keeps its place, and /healthz lets nobody in.
  async function isServed() {
    const socket = await openSocket(url);
    socket.write('GET /mcp HTTP/1.1\r\nHost: localhost\r\n\r\n');
    return new Promise((resolve) => socket.on('data', () => resolve(true)).on('close', () => resolve(false)));
  }
  for (let count = 0; count < CONNECTIONS; count += 100) {
    expect(await Promise.all(times(100, isServed))).not.toContain(false);
  }
  expect(await isServed()).toBe(false);
  expectModestPeak(pid);
});

test("a caller's name has 256 characters", async () => {
  const { url } = await startAnyServer(configFile(BEHIND_PROXY), LIGHT_LOAD);
  async function signIn(length) {
    const { status, text } = await send(url, { body: initialize, headers: { 'x-user': 'x'.repeat(length) } });
    return { isError: status !== 200, text };
  }
  await expectEdge(256, signIn, 'too long');
});

test('an audit line has 50 arguments, and cuts a long one', async () => {
  const parameters = times(51, (index) => `a${index}`);
  const config = configFile({ audit: { file: 'audit.jsonl' }, tools: [tool('T', 'true', { parameters })] });
  const client = await connectAny('stdio-2025', config, LIGHT_LOAD);
  const sent = { ...Object.fromEntries(parameters.map((name) => [name, 'x'.repeat(4096)])), a1: 'x'.repeat(4097) };
  await client.callTool({ name: 'T', arguments: sent });
  const trail = () => readFileSync(join(dirname(config), 'audit.jsonl'), 'utf8');
  await expect.poll(trail).toContain('\n');
  const written = JSON.parse(trail().split('\n')[0]).arguments;
  expect(Object.keys(written)).toEqual(parameters.slice(0, 50));
  expect(written.a0).toBe(sent.a0);
  expect(written.a1).not.toContain(sent.a1);
});
