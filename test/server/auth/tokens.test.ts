import { readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { runCli } from '../../helpers/cli.ts';
import { tempFolder } from '../../helpers/files.ts';
import { HTTP_KINDS } from '../../helpers/server.ts';
import { POST_HEADERS, send } from '../http/rig.ts';
import { as, bearer, ping, secretOf, serve, sessionOf, sha256, statusOf, tokenOf, whoAmI } from './rig.ts';

test('a token from each source names its caller, on each transport', async () => {
  const tokens = [
    tokenOf('hash'),
    { name: 'file', tokenFile: 'file.token' },
    { name: 'env', tokenEnv: 'CI_TOKEN' },
    { name: 'unit', credential: 'unit' },
  ];
  const env = { CI_TOKEN: secretOf('env'), CREDENTIALS_DIRECTORY: tempFolder({ unit: secretOf('unit') }) };
  const { url } = await serve({ auth: { tokens } }, { env, files: { 'file.token': `\ufeff ${secretOf('file')}\r\n` } });
  for (const { name } of tokens) expect(await whoAmI(url, as(name))).toBe(`token:${name}`);
  for (const kind of HTTP_KINDS) expect(await whoAmI(url, as('file'), kind)).toBe('token:file');
  expect(await ping(url, { ...(await sessionOf(url, as('file'))), ...as('env') })).toBe(404);
});

test('anything else is refused and audited, before its body is read, and no token is logged', async () => {
  const tokens = [tokenOf('ci'), { name: 'short', sha256: sha256('abc') }];
  const { url, stderr, stop, config } = await serve({
    verbose: true,
    audit: { file: 'audit.jsonl' },
    auth: { tokens },
  });
  for (const path of ['/mcp', '/sse', '/messages', '/metrics']) {
    const { status, headers } = await send(new URL(path, url));
    expect([status, headers['www-authenticate']]).toEqual([401, 'Bearer realm="sysgate"']);
  }
  for (const headers of [as('other'), bearer('abc'), bearer(tokens[0].sha256)]) {
    expect((await send(url, { headers })).headers['www-authenticate']).toContain('error="invalid_token"');
  }
  expect(await statusOf(url, { authorization: `Basic ${secretOf('ci')}` })).toBe(401);
  expect(await statusOf(url, { authorization: [as('ci').authorization, as('other').authorization] })).toBe(400);
  expect(await statusOf(url, { authorization: `bearer  ${secretOf('ci')}` })).toBe(200);
  expect((await send(new URL('/healthz', url))).status).toBe(200);

  const unsent = request(url, { method: 'POST', headers: { ...POST_HEADERS, 'content-length': 100 } });
  const reply = await new Promise((resolve) => unsent.on('response', resolve).flushHeaders());
  expect(reply.statusCode).toBe(401);
  unsent.destroy();

  await stop();
  const audit = readFileSync(join(dirname(config), 'audit.jsonl'), 'utf8');
  expect(audit).toContain('unknown or revoked');
  expect(audit + stderr()).not.toContain('secret-of');
});

test('/metrics needs a role that names it', async () => {
  const { url } = await serve({
    auth: { tokens: [tokenOf('prometheus', ['metrics']), tokenOf('ci', ['tools'])] },
    roles: { metrics: { resources: ['sysgate://metrics'] }, tools: { tools: ['*'] } },
  });
  await whoAmI(url, as('ci'));
  expect((await send(new URL('/metrics', url), { headers: as('ci') })).status).toBe(403);
  const { status, text } = await send(new URL('/metrics', url), { headers: as('prometheus') });
  expect([status, text]).toEqual([200, expect.stringContaining('"Who"')]);
});

test('"sysgate token" prints a token and config lines that let it in', async () => {
  const { stdout, stderr } = await runCli(['token', '007']);
  const { url } = await serve(parse(stderr.split('\n\n')[1]));
  expect(await whoAmI(url, bearer(stdout.trim()))).toBe('token:007');
});

test('"sysgate token --out" writes a private file, and never over another', async () => {
  const file = join(tempFolder(), 'ci.token');
  const { stdout, stderr } = await runCli(['token', '--out', file, 'ci']);
  const token = readFileSync(file, 'utf8');
  expect([stdout, statSync(file).mode & 0o777]).toEqual(['', 0o600]);
  expect(stderr).toContain(sha256(token.trim()));
  expect(await runCli(['token', '--out', file])).toMatchObject({ code: 1, stderr: expect.stringContaining('exists') });
  expect(readFileSync(file, 'utf8')).toBe(token);
});
