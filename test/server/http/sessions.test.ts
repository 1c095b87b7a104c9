import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { configFile } from '../../helpers/files.ts';
import { startAnyServer } from '../../helpers/quick.ts';
import {
  expectEnded,
  fixture,
  fixtureWith,
  hangingCall,
  initialize,
  open,
  openSession,
  openSse,
  refusal,
  rpc,
  send,
} from './rig.ts';

const ping = async (url, headers) => (await send(url, { body: rpc(9, 'ping'), headers })).status;
const endings = (logs) => logs.filter(({ msg }) => msg === 'Session ended').map(({ reason }) => reason);

test('an idle session expires, and a listening one does not', async () => {
  const { url, logs } = await startAnyServer(fixtureWith({ verbose: true, limits: { sessionIdleSeconds: 2 } }));
  const listening = await openSession(url);
  await open(url, { headers: listening });
  const idle = await openSession(url);
  await expect.poll(() => endings(logs)).toEqual(['expired']);
  expect([await ping(url, idle), await ping(url, listening)]).toEqual([404, 200]);
});

test('at the cap idle sessions make way, and busy ones are spared', async () => {
  const { url } = await startAnyServer(fixtureWith({ limits: { maxSessions: 2 } }));
  const busy = await openSession(url);
  const hanging = hangingCall();
  await open(url, { body: rpc(1, 'tools/call', hanging.params), headers: busy });
  const idle = await openSession(url);
  for (let count = 0; count < 20; count++) await openSession(url);
  expect([await ping(url, idle), await ping(url, busy)]).toEqual([404, 200]);

  await openSse(url);
  for (const options of [{ body: initialize }, {}]) {
    const { status, message } = await refusal(url, options);
    expect([status, message]).toEqual([503, expect.stringContaining('limits.maxSessions')]);
  }
});

test("a session's end aborts its calls", async () => {
  const { url } = await startAnyServer(fixture);
  const [first, second] = [hangingCall(), hangingCall()];
  const headers = await openSession(url);
  await open(url, { body: rpc(1, 'tools/call', first.params), headers });
  const stream = await openSse(url);
  await send(stream.postUrl, { body: rpc(1, 'tools/call', second.params) });
  const pids = [await first.started(), await second.started()];

  expect((await send(url, { method: 'DELETE', headers })).status).toBe(200);
  stream.close();
  for (const pid of pids) await expectEnded(pid);
  expect(await ping(url, headers)).toBe(404);
  expect(await ping(stream.postUrl)).toBe(404);
});

test('a newcomer takes a session that only listens before one with a call, and a call that it stops is answered', async () => {
  const tokens = ['greedy', 'polite', 'late'].map((name) => ({ name, sha256: hash('sha256', name.repeat(5)) }));
  const { url } = await startAnyServer(fixtureWith({ auth: { tokens }, limits: { maxSessions: 3 } }));
  async function sessionOf(name) {
    const authorization = `Bearer ${name.repeat(5)}`;
    const { headers } = await send(url, { body: initialize, headers: { authorization } });
    return { authorization, 'mcp-session-id': headers['mcp-session-id'] };
  }
  async function callIn(headers) {
    const hanging = hangingCall();
    const call = await open(url, { body: rpc(1, 'tools/call', hanging.params), headers });
    await hanging.started();
    return call;
  }
  const [first, listening, last] = [await sessionOf('greedy'), await sessionOf('greedy'), await sessionOf('greedy')];
  const call = await callIn(first);
  await open(url, { headers: listening });
  await callIn(last);

  await open(url, { headers: await sessionOf('polite') });
  expect([await ping(url, first), await ping(url, listening)]).toEqual([200, 404]);

  await sessionOf('late');
  expect(await call.ended).toContain(
    '"id":1,"error":{"code":-32800,"message":"The request was stopped, as its session',
  );
  await send(url, { method: 'DELETE', headers: last });
});

test("cancelling a call closes the call's stream", async () => {
  const { url } = await startAnyServer(fixture);
  const headers = await openSession(url);
  const hanging = hangingCall();
  const call = await open(url, { body: rpc(1, 'tools/call', hanging.params), headers });
  await send(url, { body: rpc(undefined, 'notifications/cancelled', { requestId: 1 }), headers });
  expect(await call.ended).not.toContain('"id":1');
});

test('quiet streams carry keepalives, and ask proxies not to buffer', async () => {
  const { url } = await startAnyServer(fixtureWith({ limits: { keepaliveSeconds: 1 } }));
  const headers = await openSession(url);
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': initialize.params.clientInfo,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const streams = await Promise.all([
    openSse(url),
    open(url, { headers }),
    open(url, { body: rpc(1, 'tools/call', hangingCall().params), headers }),
    open(url, {
      body: rpc(1, 'tools/call', { ...hangingCall().params, _meta }),
      headers: { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'Hang' },
    }),
  ]);
  for (const stream of streams) {
    expect(stream.headers['x-accel-buffering']).toBe('no');
    // Four of them outlast the time after which a stalled connection is cut.
    await expect.poll(() => stream.text.match(/^:/gm)?.length ?? 0).toBeGreaterThanOrEqual(4);
    stream.close();
  }
  await send(url, { method: 'DELETE', headers });
});

test('a client that stops reading is refused more work, and then cut off', async () => {
  // A few large answers fill the backlog well before the stalled stream is closed, even on a busy machine.
  const resources = [{ uri: 'test://big', contentFile: 'big.png' }];
  const spec = { verbose: true, auth: 'none', resources, limits: { keepaliveSeconds: 1 } };
  const { url, logs } = await startAnyServer(configFile(spec, { 'big.png': Buffer.alloc(2 ** 21) }));
  const stream = await openSse(url);
  await send(stream.postUrl, { body: initialize });
  stream.res.pause();
  let status = 202;
  for (let id = 1; status === 202 && id < 2000; id++) {
    ({ status } = await send(stream.postUrl, { body: rpc(id, 'resources/read', { uri: 'test://big' }) }));
  }
  expect(status).toBe(429);
  await expect.poll(() => endings(logs)).toEqual(['disconnected']);
});
