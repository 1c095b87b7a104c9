import { once } from 'node:events';
import { request } from 'node:http';
import { beforeAll, describe, expect, test } from 'vitest';
import { startAnyServer } from '../../helpers/quick.ts';
import { connect } from '../../helpers/server.ts';
import { fixture, fixtureWith, initialize, openSse, POST_HEADERS, refusal, rpc, send } from './rig.ts';

describe('with default settings', () => {
  const server = {};
  beforeAll(async () => Object.assign(server, await startAnyServer(fixture)).stop);
  const at = (path) => new URL(path, server.url);
  const post = (headers) => send(server.url, { body: initialize, headers });

  test.each(['localhost', 'LOCALHOST.:8080', '127.0.0.1:1', '[::1]:8080'])('Host %s is accepted', async (host) => {
    expect((await post({ host })).status).toBe(200);
  });

  test.each(['ops.example.test', 'localhost.example.test', '127.0.0.1.example.test', 'example.test@localhost'])(
    'Host %s is refused on every endpoint',
    async (host) => {
      for (const path of ['/mcp', '/sse', '/messages']) {
        const { status, message } = await refusal(at(path), { headers: { host } });
        expect([status, message]).toEqual([403, expect.stringMatching(/http\.allowedHosts.*http\.publicUrl/)]);
      }
    },
  );

  test.each(['https://app.example.test', 'http://localhost:1', 'null'])('Origin %s is refused', async (origin) => {
    const { status, text, headers } = await post({ origin });
    expect([status, text]).toEqual([403, expect.stringContaining('http.allowedOrigins')]);
    expect(headers).not.toHaveProperty('access-control-allow-origin');
  });

  test("the server's own origin is accepted", async () => {
    expect((await post({ origin: at('/').origin })).status).toBe(200);
  });

  test('another site cannot open a stream through an image', async () => {
    expect((await refusal(at('/sse'), { headers: { 'sec-fetch-site': 'cross-site' } })).status).toBe(403);
  });

  test.each([
    ['broken JSON', { body: '{"a":' }, 400, /not valid JSON/],
    ['an empty body', { body: '' }, 400, /not valid JSON/],
    ['JSON that is no message', { body: '7' }, 400, /JSON-RPC/],
    ['deep nesting', { body: `${'['.repeat(10_000)}${']'.repeat(10_000)}` }, 400, /64 levels/],
    ['a form', { body: 'a=1', headers: { 'content-type': 'text/plain' } }, 415, /application\/json/],
    ['a compressed body', { body: '{}', headers: { 'content-encoding': 'gzip' } }, 415, /Content-Encoding/],
    ['a call with no session', { body: rpc(1, 'tools/list') }, 400, /initialize/],
    ['an unknown session', { body: rpc(1, 'ping'), headers: { 'mcp-session-id': 'x' } }, 404, /Connect again/],
    ['PUT', { method: 'PUT' }, 405, /does not take PUT/],
    ['a 2026 GET', { headers: { 'mcp-protocol-version': '2026-07-28' } }, 405, /use POST/],
    ['an unknown path', { path: '/%zz' }, 404, /Use \/mcp/],
  ])('%s gets a JSON-RPC error', async (_name, options, status, message) => {
    expect(await refusal(server.url, options)).toMatchObject({ status, message: expect.stringMatching(message) });
  });

  test.each([
    ['declared', { 'content-length': 1e9 }, 1],
    ['chunked', {}, 4 * 1024 * 1024 + 1],
  ])('a %s oversized body is refused before it ends', async (_name, headers, bytes) => {
    const req = request(server.url, { method: 'POST', headers: { ...POST_HEADERS, ...headers } });
    req.on('error', () => {}).write(' '.repeat(bytes));
    const [res] = await once(req, 'response');
    expect(res.statusCode).toBe(413);
    expect((await res.toArray()).join('')).toContain('limits.maxBodyBytes');
    req.destroy();
  });

  test('/healthz answers under any name', async () => {
    expect((await send(at('/healthz'), { headers: { host: 'probe.example.test' } })).text).toBe('{"status":"ok"}');
  });

  test('/mcp serves SSE on a plain GET, and /messages serves Streamable HTTP', async () => {
    const stream = await openSse(server.url);
    expect((await refusal(stream.postUrl, { body: { a: 1 } })).status).toBe(400);
    expect((await send(stream.postUrl, { body: initialize })).status).toBe(202);
    await expect.poll(() => stream.text).toContain('transport-test');
    for (const kind of ['http-2025', 'http-2026']) {
      expect((await (await connect(kind, at('/messages'))).listTools()).tools).not.toEqual([]);
    }
  });
});

test('configured names and origins are accepted, with CORS and the public path', async () => {
  const origin = 'https://app.example.test';
  const http = { publicUrl: 'https://ops.example.test/gw/', allowedHosts: ['box.test'], allowedOrigins: [origin] };
  const { url } = await startAnyServer(fixtureWith({ http }));
  for (const host of ['ops.example.test', 'ops.example.test:443', 'box.test:8080']) {
    const headers = { host, origin: 'https://ops.example.test' };
    expect((await send(url, { body: initialize, headers })).status).toBe(200);
  }
  const asked = { origin, 'access-control-request-headers': 'mcp-session-id' };
  expect(await send(url, { method: 'OPTIONS', headers: asked })).toMatchObject({
    status: 204,
    headers: { 'access-control-allow-origin': origin, 'access-control-allow-headers': 'mcp-session-id' },
  });
  expect((await send(url, { body: initialize, headers: { origin } })).headers).toMatchObject({
    'access-control-allow-origin': origin,
    'access-control-expose-headers': expect.stringContaining('Mcp-Session-Id'),
  });
  expect((await openSse(url)).endpoint).toMatch(/^\/gw\/messages\?sessionId=/);
});

test.each([
  ['http', 'http-2025', {}],
  ['sse', 'sse', { body: initialize }],
])('transport %s serves that one alone', async (transport, kind, otherRequest) => {
  const server = await startAnyServer(fixture, { transport });
  expect((await (await connect(kind, server)).listTools()).tools).not.toEqual([]);
  const { status, message } = await refusal(server.url, otherRequest);
  expect([status, message]).toEqual([405, expect.stringContaining(`transport is "${transport}"`)]);
});
