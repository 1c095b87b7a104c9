import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { Reply } from '../../../src/server/http/reply.ts';
import { startAnyServer } from '../../helpers/quick.ts';
import { fixture, gatedCall, hangingCall, open, openSession, refusal, rpc, send } from './rig.ts';

const answer = { jsonrpc: '2.0', id: 1, result: {} };
const notification = { jsonrpc: '2.0', method: 'notifications/progress' };
const eventsIn = (text) => [...text.matchAll(/^data: (.*)$/gm)].map(([, json]) => JSON.parse(json));

async function replyWith(...messages) {
  const server = createServer((_req, res) => {
    const reply = new Reply(res, 1000);
    for (const message of messages) reply.send(message);
  });
  onTestFinished(() => void server.close());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return send(`http://127.0.0.1:${server.address().port}`);
}

test('an answer that comes first is plain JSON, and nothing follows it', async () => {
  const { headers, text } = await replyWith(answer, notification);
  expect([headers['content-type'], JSON.parse(text)]).toEqual(['application/json', answer]);
});

test('an answer after a notification ends an event stream', async () => {
  const { headers, text } = await replyWith(notification, answer, notification);
  expect([headers['content-type'], eventsIn(text)]).toEqual(['text/event-stream', [notification, answer]]);
});

test('a slow call keeps its ID to itself until it is answered', async () => {
  const { url } = await startAnyServer(fixture);
  const headers = await openSession(url);
  const gated = gatedCall();
  const call = await open(url, { body: rpc(1, 'tools/call', gated.params), headers });
  expect(call.headers).toMatchObject({ 'content-type': 'text/event-stream', ...headers });
  expect(await refusal(url, { body: rpc(1, 'ping'), headers })).toMatchObject({ status: 409, code: -32600 });
  gated.release();
  expect(eventsIn(await call.ended)).toMatchObject([
    { id: 1, result: { content: [{ text: expect.stringMatching(/opened$/) }] } },
  ]);
  expect((await send(url, { body: rpc(1, 'ping'), headers })).status).toBe(200);
});

test('a batch keeps its IDs too, and ends once each call is answered or cancelled', async () => {
  const { url } = await startAnyServer(fixture);
  const headers = await openSession(url);
  const [gated, hanging] = [gatedCall(), hangingCall()];
  const body = [rpc(1, 'tools/call', gated.params), rpc(2, 'tools/call', hanging.params)];
  const batch = await open(url, { body, headers });
  for (const clash of [rpc(2, 'ping'), [rpc(1, 'ping')], [rpc(3, 'ping'), rpc(3, 'ping')]]) {
    expect((await send(url, { body: clash, headers })).status).toBe(409);
  }
  await send(url, { body: rpc(undefined, 'notifications/cancelled', { requestId: 2 }), headers });
  gated.release();
  expect(eventsIn(await batch.ended).map(({ id }) => id)).toEqual([1]);
});

test("the end of a session ends its calls' responses", async () => {
  const { url } = await startAnyServer(fixture);
  const headers = await openSession(url);
  const call = await open(url, { body: rpc(1, 'tools/call', hangingCall().params), headers });
  await send(url, { method: 'DELETE', headers });
  expect([eventsIn(await call.ended), call.res.complete]).toEqual([[], true]);
});

test('batches are served, and requests that break the protocol are refused', async () => {
  const { url } = await startAnyServer(fixture);
  const headers = await openSession(url);
  const { text } = await send(url, { body: [rpc(1, 'ping'), rpc(2, 'ping')], headers });
  expect(eventsIn(text).map(({ id }) => id)).toEqual([1, 2]);
  const statusOf = async (body, more) => (await send(url, { body, headers: { ...headers, ...more } })).status;
  const pings = (length) => Array.from({ length }, (_, id) => rpc(id, 'ping'));
  expect([await statusOf(pings(100)), await statusOf(pings(101))]).toEqual([200, 400]);
  expect(await statusOf(rpc(3, 'ping'), { accept: 'text/html' })).toBe(406);
  expect(await statusOf(rpc(4, 'ping'), { 'mcp-protocol-version': '2020-01-01' })).toBe(400);
  expect(await statusOf({ ...rpc(5, 'ping'), jsonrpc: '1.0' })).toBe(400);
});
