import { discoverOAuthProtectedResourceMetadata, extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import { UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import { HTTP_KINDS } from '../../helpers/server.ts';
import { refusal, send } from '../http/rig.ts';
import {
  AUDIENCE,
  bearer,
  makeKey,
  openStreams,
  ping,
  ROLES,
  serve,
  sessionOf,
  startIssuer,
  statusOf,
  toolsOf,
  whoAmI,
} from './rig.ts';

async function serveFor(jwt = {}, spec = {}) {
  const issuer = await startIssuer();
  return { issuer, ...(await serve({ auth: { jwt: { issuer: issuer.url, audience: AUDIENCE, ...jwt } }, ...spec })) };
}

test('a sound JWT names its caller, and each unsound one is a 401 with its reason', async () => {
  const { issuer, url, stderr } = await serveFor({}, { verbose: true });
  for (const kind of HTTP_KINDS) expect(await whoAmI(url, await issuer.sign(), kind)).toBe('jwt:ann');
  const now = Date.now() / 1000;
  const cases = [
    [issuer.sign({ iss: `${issuer.url}/other` }), '"iss"'],
    [issuer.sign({ aud: 'other' }), '"aud"'],
    [issuer.sign({ aud: undefined }), '"aud" claim is missing'],
    [issuer.sign({ exp: undefined }), '"exp" claim is missing'],
    [issuer.sign({ exp: now - 1 }), 'expired'],
    [issuer.sign({ nbf: now + 200 }), '"nbf"'],
    [issuer.sign({ sub: 'a\nb' }), '"sub"'],
    [issuer.sign({}, { key: await makeKey('first') }), 'not signed with one'],
    [issuer.sign({}, { key: await makeKey('unknown') }), 'not signed with one'],
    [issuer.sign({}, { key: { privateKey: Buffer.alloc(32) }, alg: 'HS256' }), 'public-key'],
    [bearer(new UnsecuredJWT({ iss: issuer.url, aud: AUDIENCE, sub: 'ann', exp: now + 99 }).encode()), 'public-key'],
    [bearer('a.b.c'), 'malformed'],
  ];
  for (const [headers, reason] of cases) {
    expect(await refusal(url, { headers: await headers })).toMatchObject({
      status: 401,
      message: expect.stringContaining(reason),
    });
  }
  expect(stderr()).not.toContain('eyJ');
});

test('an issuer that is down gives 503 until it is back, and its new keys are taken up', async () => {
  const { issuer, url } = await serveFor();
  const old = await issuer.sign();
  issuer.isDown = true;
  expect(await statusOf(url, old)).toBe(503);
  issuer.isDown = false;
  await expect.poll(() => statusOf(url, old)).toBe(200);

  issuer.keys = [await makeKey('second'), await makeKey('third')];
  await expect.poll(async () => statusOf(url, await issuer.sign())).toBe(200);
  expect(await statusOf(url, await issuer.sign({}, { kid: undefined }))).toBe(200);
  expect(await statusOf(url, old)).toBe(401);

  issuer.isDown = true;
  await expect.poll(() => statusOf(url, old)).toBe(503);
  expect(await statusOf(url, await issuer.sign())).toBe(200);
  issuer.isDown = false;
  await expect.poll(() => statusOf(url, old)).toBe(401);
});

test('roles come from a nested claim, a dotted name or a string, and a session keeps none that are lost', async () => {
  const { issuer, url } = await serveFor({ rolesClaim: 'realm.roles', userClaim: 'email' }, { roles: ROLES });
  const sign = (claims) => issuer.sign({ email: 'ann@example.test', email_verified: true, ...claims });
  const viewer = await sign({ realm: { roles: ['viewer', 'constructor', 7] } });
  const admin = await sign({ 'realm.roles': 'openid admin' });
  expect(await toolsOf(url, viewer)).toEqual(['Who']);
  expect(await toolsOf(url, admin)).toContain('Hang');
  expect(await toolsOf(url, await sign({}))).toEqual([]);
  expect(await statusOf(url, await sign({ email_verified: false }))).toBe(401);

  const session = await sessionOf(url, admin);
  expect(await ping(url, { ...session, ...(await sign({ realm: { roles: ['admin', 'openid'] } })) })).toBe(200);
  expect([await ping(url, { ...session, ...viewer }), await ping(url, session)]).toEqual([404, 404]);
});

test('streams end when their JWT expires, and the session goes on with a new one', async () => {
  const { issuer, url } = await serveFor();
  await statusOf(url, await issuer.sign());
  const exp = Date.now() / 1000 + 3;
  const { session, streams } = await openStreams(url, await issuer.sign({ exp }));
  await Promise.race(streams.map(({ ended }) => ended));
  expect(Date.now() / 1000).toBeGreaterThan(exp - 0.1);
  await Promise.all(streams.map(({ ended }) => ended));
  await expect.poll(() => ping(url, session)).toBe(401);
  expect(await ping(url, { ...session, ...(await issuer.sign()) })).toBe(200);
});

test('the challenge leads to the metadata, with a public prefix and without', async () => {
  const direct = await serveFor();
  expect(await discoverOAuthProtectedResourceMetadata(direct.url)).toMatchObject({
    resource: direct.url,
    authorization_servers: [direct.issuer.url],
  });

  const base = 'https://ops.example.test/gw';
  const { url } = await serveFor({}, { http: { publicUrl: `${base}/` } });
  const resourceAt = async (path) => JSON.parse((await send(new URL(path, url))).text).resource;
  for (const endpoint of ['/mcp', '/sse']) {
    const [, named] = /resource_metadata="(.*?)"/.exec(
      (await send(new URL(endpoint, url))).headers['www-authenticate'],
    );
    expect(named).toBe(`${base}/.well-known/oauth-protected-resource${endpoint}`);
    expect(await resourceAt(named.slice(base.length))).toBe(base + endpoint);
    expect(await resourceAt(`/.well-known/oauth-protected-resource/gw${endpoint}`)).toBe(base + endpoint);
  }
});

test('an issuer with only RFC 8414 metadata is found, and for one with none the log names both places', async () => {
  const metadataAt = '/.well-known/oauth-authorization-server/tenant';
  const issuer = await startIssuer({ path: '/tenant', metadataAt });
  const { url, reload, stderr } = await serve({ auth: { jwt: { issuer: issuer.url, audience: AUDIENCE } } });
  expect(await whoAmI(url, await issuer.sign())).toBe('jwt:ann');

  await reload({ auth: { jwt: { issuer: `${issuer.url}2`, audience: AUDIENCE } } });
  expect(await statusOf(url, await issuer.sign())).toBe(503);
  await expect.poll(stderr).toContain('/tenant2/.well-known/openid-configuration answers 404');
  expect(stderr()).toContain(`${metadataAt}2 answers 404`);
});

test('the challenge and the metadata name the scopes to ask for', async () => {
  const scopes = ['api://sysgate/mcp', 'offline_access'];
  const { url } = await serveFor({ scopes });
  expect(extractWWWAuthenticateParams(await fetch(url)).scope).toBe('api://sysgate/mcp offline_access');
  expect((await discoverOAuthProtectedResourceMetadata(url)).scopes_supported).toEqual(scopes);
});

test('an unverified address is refused with two fixes, and each works', async () => {
  const { issuer, url, reload } = await serveFor({ userClaim: 'email' });
  const sign = (email_verified) => issuer.sign({ email: 'ops@example.test', email_verified });
  expect((await refusal(url, { headers: await sign(false) })).message).toMatch(/userClaim to sub.*Authentik.*mapping/);
  expect(await whoAmI(url, await sign(true))).toBe('jwt:ops@example.test');
  await reload({ auth: { jwt: { issuer: issuer.url, audience: AUDIENCE, userClaim: 'sub' } } });
  expect(await statusOf(url, await sign(false))).toBe(200);
});

test('an address with no mark, as Entra ID sends it, is refused until the issuer or the config vouches for it', async () => {
  const { issuer, url, reload } = await serveFor({ userClaim: 'email' });
  const sign = (claims) => issuer.sign({ email: 'ops@example.test', ...claims });
  expect((await refusal(url, { headers: await sign({}) })).message).toMatch(/xms_edov.*trustEmail/);
  expect(await statusOf(url, await sign({ xms_edov: true }))).toBe(200);
  await reload({ auth: { jwt: { issuer: issuer.url, audience: AUDIENCE, userClaim: 'email', trustEmail: true } } });
  expect([await statusOf(url, await sign({})), await statusOf(url, await sign({ xms_edov: false }))]).toEqual([
    200, 401,
  ]);
});
