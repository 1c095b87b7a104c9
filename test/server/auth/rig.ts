import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { configFile } from '../../helpers/files.ts';
import { startAnyServer } from '../../helpers/quick.ts';
import { connect } from '../../helpers/server.ts';
import { fixture, initialize, open, rpc, send } from '../http/rig.ts';

const { tools, contextItems = tools } = parse(readFileSync(fixture, 'utf8')).spec;
const TOOLS = [...contextItems, { name: 'Who', description: 'Names the caller.', command: 'echo "$SYSGATE_CALLER"' }];

export const ROLES = { admin: { tools: ['*'] }, viewer: { tools: ['Who'] } };

export const secretOf = (name) => `secret-of-${name}-0123456789`;
export const bearer = (token) => ({ authorization: `Bearer ${token}` });
export const as = (name) => bearer(secretOf(name));
export const sha256 = (text) => createHash('sha256').update(text).digest('hex');
export const tokenOf = (name, roles = []) => ({ name, roles, sha256: sha256(secretOf(name)) });

/** A server with the tools "Who" and "Hang". `reload(spec)` gives the log's verdict on a new config. */
export async function serve(spec, { files = {}, ...options } = {}) {
  const config = configFile({ tools: TOOLS, ...spec }, files);
  const server = await startAnyServer(config, options);
  const verdicts = () => server.logs.filter(({ msg }) => /^(Reloaded|Not reloaded)/.test(msg));
  async function reload(next) {
    const before = verdicts().length;
    writeFileSync(config, JSON.stringify({ spec: { tools: TOOLS, ...next } }));
    await expect.poll(() => verdicts().length).toBeGreaterThan(before);
    return verdicts()[before].msg;
  }
  return { ...server, config, reload };
}

export const statusOf = async (url, headers = {}, options = {}) =>
  (await send(url, { body: initialize, headers, ...options })).status;

export async function whoAmI(url, headers, kind = 'http-2026') {
  const client = await connect(kind, url, { headers });
  return (await client.callTool({ name: 'Who' })).content[0].text;
}

/** Those of the config's own tools that the caller sees. */
export async function toolsOf(url, headers) {
  const listed = await (await connect('http-2026', url, { headers })).listTools();
  return listed.tools.map(({ name }) => name).filter((name) => TOOLS.some((tool) => tool.name === name));
}

export async function sessionOf(url, headers) {
  const reply = await send(url, { body: initialize, headers });
  return { ...headers, 'mcp-session-id': reply.headers['mcp-session-id'] };
}

export const ping = (url, headers) => statusOf(url, headers, { body: rpc(9, 'ping') });

function openModern(url, headers, method, params) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': initialize.params.clientInfo,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const named = params.name && { 'mcp-name': params.name };
  return open(url, {
    body: rpc(1, method, { ...params, _meta }),
    headers: { ...headers, 'mcp-protocol-version': '2026-07-28', 'mcp-method': method, ...named },
  });
}

export const listen = (url, headers) =>
  openModern(url, headers, 'subscriptions/listen', { notifications: { toolsListChanged: true } });

/** One open stream of each transport. */
export async function openStreams(url, headers) {
  const session = await sessionOf(url, headers);
  const streams = await Promise.all([open(url, { headers }), open(url, { headers: session }), listen(url, headers)]);
  for (const stream of streams)
    expect([stream.status, stream.headers['content-type']]).toEqual([200, 'text/event-stream']);
  return { session, streams };
}

export const AUDIENCE = 'https://ops.example.test/gw/mcp';

/** Publishes keys as an issuer does, and signs whatever it is asked to. */
export async function startIssuer({ path = '', metadataAt = '/.well-known/openid-configuration' } = {}) {
  const server = createServer((req, res) => {
    const documents = {
      [metadataAt]: { issuer: issuer.url, jwks_uri: `${issuer.url}/keys` },
      [`${path}/keys`]: { keys: issuer.keys.map(({ jwk }) => jwk) },
    };
    if (issuer.isDown) req.socket.destroy();
    else res.writeHead(documents[req.url] ? 200 : 404).end(JSON.stringify(documents[req.url]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const issuer = {
    url: `http://127.0.0.1:${server.address().port}${path}`,
    isDown: false,
    keys: [await makeKey('first')],
    async sign(claims = {}, { key = issuer.keys.at(-1), ...header } = {}) {
      const usual = { iss: issuer.url, aud: AUDIENCE, sub: 'ann', exp: Date.now() / 1000 + 300 };
      const jwt = new SignJWT({ ...usual, ...claims }).setProtectedHeader({
        alg: 'ES256',
        kid: key.jwk?.kid,
        ...header,
      });
      return bearer(await jwt.sign(key.privateKey));
    },
  };
  return issuer;
}

export async function makeKey(kid) {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  return { privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
}
