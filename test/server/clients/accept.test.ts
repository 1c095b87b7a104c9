import { describe, expect, test } from 'vitest';
import { fixture, gatedCall, hangingCall, initialize, open, openSession, rpc, send } from '../http/rig.ts';
import { envelope } from '../mcp/rig.ts';
import { sharedServer } from './rig.ts';

const [JSON_TYPE, STREAM_TYPE] = ['application/json', 'text/event-stream'];
const server = sharedServer({ include: [fixture], limits: { keepaliveSeconds: 1 } });

/** An empty list makes Node leave the header out. */
const FORMS = [
  [JSON_TYPE, JSON_TYPE],
  ['Application/JSON; charset=UTF-8', JSON_TYPE],
  ['application/json, text/plain, */*', JSON_TYPE],
  ['application/json, text/event-stream;q=0', JSON_TYPE],
  ['*/*', JSON_TYPE],
  [[], JSON_TYPE],
  [STREAM_TYPE, STREAM_TYPE],
];

/** The answer, read strictly in the form that is expected. */
async function answerIn(type, reply) {
  const text = await reply.ended;
  expect([reply.status, reply.headers['content-type']]).toEqual([200, type]);
  return JSON.parse(type === JSON_TYPE ? text : [...text.matchAll(/^data: (.+)$/gm)].at(-1)[1]);
}

const ERAS = {
  async 2025(accept, params) {
    const headers = { ...(await openSession(server.url)), accept };
    return open(server.url, { body: rpc(1, 'tools/call', params), headers });
  },
  2026(accept, params) {
    const headers = {
      accept,
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'tools/call',
      'mcp-name': params.name,
    };
    const _meta = { ...envelope, ...params._meta };
    return open(server.url, { body: rpc(1, 'tools/call', { ...params, _meta }), headers });
  },
};

test.each(FORMS)('initialize with Accept %j is answered as %s', async (accept, type) => {
  const reply = await open(server.url, { body: initialize, headers: { accept } });
  expect((await answerIn(type, reply)).result.serverInfo.name).toBeDefined();
});

describe.each(Object.entries(ERAS))('a %s client', (_, call) => {
  test.each(FORMS)('with Accept %j gets a result as %s', async (accept, type) => {
    const reply = await call(accept, { name: 'Greet', arguments: { who: 'ops' } });
    expect((await answerIn(type, reply)).result.content[0].text).toBe('Hello, ops');
  });

  test.each([
    [JSON_TYPE, JSON_TYPE],
    [STREAM_TYPE, STREAM_TYPE],
    ['*/*', STREAM_TYPE],
  ])('with Accept %j that asks for progress gets a slow result as %s', async (accept, type) => {
    const gated = gatedCall();
    const reply = await call(accept, { ...gated.params, _meta: { progressToken: 1 } });
    await expect.poll(() => reply.text).not.toBe('');
    gated.release();
    expect((await answerIn(type, reply)).result.content[0].text).toMatch(/opened$/);
  });
});

test('a batch is one JSON array, in which a cancelled call is an error', async () => {
  const headers = { ...(await openSession(server.url)), accept: JSON_TYPE };
  const body = [rpc(1, 'ping'), rpc(2, 'tools/call', hangingCall().params)];
  const reply = await open(server.url, { body, headers });
  await send(server.url, { body: rpc(undefined, 'notifications/cancelled', { requestId: 2 }), headers });
  expect(await answerIn(JSON_TYPE, reply)).toMatchObject([
    { id: 1, result: {} },
    { id: 2, error: { code: -32800 } },
  ]);
});

test.each([['*/*'], [[]]])('a listening stream opens with Accept %j', async (accept) => {
  const stream = await open(server.url, { headers: { ...(await openSession(server.url)), accept } });
  expect([stream.status, stream.headers['content-type']]).toEqual([200, STREAM_TYPE]);
});

test('a header that comes twice counts once, if the copies agree', async () => {
  const { 'mcp-session-id': id } = await openSession(server.url);
  const statusWith = async (versions) => {
    const headers = { 'mcp-session-id': [id, id], 'mcp-protocol-version': versions };
    return (await send(server.url, { body: rpc(1, 'ping'), headers })).status;
  };
  expect(await statusWith(['2025-11-25', '2025-11-25'])).toBe(200);
  expect(await statusWith(['2025-11-25', '2025-06-18'])).toBe(400);
});
