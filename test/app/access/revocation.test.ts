import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { guardedConfig, textOf } from '../../calls/approvals/rig.ts';
import { startAnyServer } from '../../helpers/quick.ts';
import { connect } from '../../helpers/server.ts';
import { as, ROLES, secretOf, serve, statusOf, tokenOf, toolsOf } from '../../server/auth/rig.ts';
import { open } from '../../server/http/rig.ts';

const kept = tokenOf('kept', ['admin']);
const spec = {
  include: ['more.yaml'],
  roles: ROLES,
  auth: { tokens: [kept, { name: 'ci', tokenFile: 'ci.token', roles: ['admin'] }] },
};

async function start() {
  const server = await serve(spec, { files: { 'ci.token': secretOf('ci'), 'more.yaml': 'tools: []' } });
  const path = (name) => join(dirname(server.config), name);
  const save = (name, text) => {
    writeFileSync(path('draft'), text);
    renameSync(path('draft'), path(name));
  };
  return { ...server, path, save };
}

function keepDoing(action) {
  const timer = setInterval(action, 300);
  onTestFinished(() => clearInterval(timer));
  action();
}

const OBSTACLES = {
  'an included file is touched every 0.3 s': ({ save }) => keepDoing(() => save('more.yaml', 'tools: []')),
  'an included file is broken anew every 0.3 s': ({ save }) => keepDoing(() => save('more.yaml', `[${Date.now()}`)),
  'an included file has an error': ({ save }) => save('more.yaml', 'tools: [{ name: NoCommand }]'),
  'an included file is empty': ({ save }) => save('more.yaml', ''),
};
const REVOCATIONS = {
  'its file is removed': ({ path }) => rmSync(path('ci.token')),
  'its entry is removed': ({ save }) =>
    save(
      'sysgate.yaml',
      JSON.stringify({ spec: { ...spec, tools: [{ name: 'T', command: 'true' }], auth: { tokens: [kept] } } }),
    ),
};

async function expectRevoked(server, revoke) {
  const stream = await open(server.url, { headers: as('ci') });
  revoke(server);
  await stream.ended;
  expect([await statusOf(server.url, as('ci')), await statusOf(server.url, as('kept'))]).toEqual([401, 200]);
}

test.each([
  ['its file is removed', 'an included file is touched every 0.3 s'],
  ['its entry is removed', 'an included file is touched every 0.3 s'],
  ['its file is removed', 'an included file is broken anew every 0.3 s'],
  ['its entry is removed', 'an included file has an error'],
  ['its file is removed', 'an included file is empty'],
])('a token is revoked when %s while %s', async (way, obstacle) => {
  const server = await start();
  OBSTACLES[obstacle](server);
  await expectRevoked(server, REVOCATIONS[way]);
});

test("a token's file revokes it even while the main file cannot be parsed", async () => {
  const server = await start();
  server.save('sysgate.yaml', 'spec: [');
  await expectRevoked(server, REVOCATIONS['its file is removed']);
  expect(server.stderr()).toContain('Took away the access that the files no longer grant');
});

test('a config that cannot load takes rights away, gives none, and gives them once it is mended', async () => {
  const { url, reload, save } = await start();
  save('more.yaml', '[');
  const tokens = [kept, tokenOf('new', ['admin'])];
  await reload({ ...spec, roles: { admin: { tools: ['Who'] } }, auth: { tokens } });
  await expect.poll(() => statusOf(url, as('ci'))).toBe(401);
  expect([await toolsOf(url, as('kept')), await statusOf(url, as('new'))]).toEqual([[], 401]);
  save('more.yaml', 'tools: []');
  await expect.poll(() => statusOf(url, as('new'))).toBe(200);
  expect(await toolsOf(url, as('kept'))).toEqual(['Who']);
});

test('a mistyped key under auth locks nobody out', async () => {
  const server = await start();
  const tokens = [{ ...kept, role: 'admin' }, spec.auth.tokens[1]];
  expect(await server.reload({ ...spec, auth: { tokens } })).toMatch(/^Not reloaded/);
  await expectRevoked(server, REVOCATIONS['its file is removed']);
});

test("a revoked caller's waiting call is withdrawn, and another's can still be approved", async () => {
  const auth = { tokens: [tokenOf('kept'), { name: 'ci', tokenFile: 'ci.token' }] };
  const { config, folder, cli, runs } = guardedConfig({ auth, approvals: { via: ['cli'] } });
  writeFileSync(join(folder, 'ci.token'), secretOf('ci'));
  const server = await startAnyServer(config);
  const ask = async (word) => {
    const client = await connect('http-2026', server, { headers: as(word) });
    return /sysgate approve (\w+)/.exec(textOf(await client.callTool({ name: 'Mark', arguments: { word } })))[1];
  };
  const [revoked, other] = [await ask('ci'), await ask('kept')];
  expect((await cli('approvals')).stdout).toContain(revoked);
  rmSync(join(folder, 'ci.token'));
  await expect.poll(async () => (await cli('approvals')).stdout).not.toContain(revoked);
  expect([(await cli('approve', revoked)).code, (await cli('approve', other)).code]).toEqual([1, 0]);
  await expect.poll(runs).toEqual(['kept']);
});
