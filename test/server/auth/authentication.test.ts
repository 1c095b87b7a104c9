import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { initialize, send } from '../http/rig.ts';
import { as, ping, serve, sessionOf, statusOf, tokenOf } from './rig.ts';

async function serveTwo(spec = {}) {
  const server = await serve({ auth: { tokens: [tokenOf('ann'), tokenOf('bob')] }, audit: { file: 'audit' }, ...spec });
  const lines = () =>
    readFileSync(join(dirname(server.config), 'audit'), 'utf8')
      .trim()
      .split('\n');
  return { ...server, lastLine: () => JSON.parse(lines().at(-1)) };
}

/** Resolves once the server has read the head of a request whose body never comes. */
function holdRequest(url, { authorization }) {
  const { hostname, port, host } = new URL(url);
  const socket = connect(Number(port), hostname);
  onTestFinished(() => void socket.destroy());
  const headers = {
    host,
    authorization,
    expect: '100-continue',
    'content-type': 'application/json',
    'content-length': 9,
  };
  const head = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.write(`POST /mcp HTTP/1.1\r\n${head.join('')}\r\n`);
  return new Promise((resolve, reject) => socket.on('error', reject).once('data', () => resolve(socket)));
}

test('a caller with half the connections gets 429 until one closes, and others are served', async () => {
  const { url, lastLine } = await serveTwo({ limits: { maxSessions: 10 } });
  const held = [];
  while (held.length < 512) held.push(await holdRequest(url, as('ann')));

  const refused = await send(url, { body: initialize, headers: as('ann') });
  expect([refused.status, refused.headers['retry-after']]).toEqual([429, '5']);
  expect(lastLine()).toMatchObject({ caller: 'token:ann', reason: expect.stringContaining('512 requests open') });
  expect(await statusOf(url, as('bob'))).toBe(200);
  held.at(-1).destroy();
  await expect.poll(() => statusOf(url, as('ann'))).toBe(200);
});

test("the use of another caller's session is recorded, without its ID", async () => {
  const { url, lastLine } = await serveTwo();
  const session = await sessionOf(url, as('ann'));
  expect(await ping(url, { ...session, ...as('bob') })).toBe(404);
  expect(lastLine()).toMatchObject({ caller: 'token:bob', kind: 'auth', reason: 'The session belongs to token:ann.' });
  expect(await ping(url, session)).toBe(200);
});
