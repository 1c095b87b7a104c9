import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { chooseToEvict } from '../../../src/server/eviction.ts';
import { isRunning } from '../../helpers/processes.ts';
import { connect } from '../../helpers/server.ts';
import { expectEnded, hangingCall, open } from '../http/rig.ts';
import { as, listen, openStreams, ping, ROLES, secretOf, serve, sessionOf, statusOf, tokenOf } from './rig.ts';

async function startCalls(url, headers) {
  const calls = ['http-2026', 'http-2025', 'sse'].map(async (kind) => {
    const call = hangingCall();
    (await connect(kind, url, { headers })).callTool(call.params).catch(() => {});
    return call.started();
  });
  return Promise.all(calls);
}

const kept = tokenOf('kept', ['admin']);

test.each([
  ['its token is removed', [], ROLES.admin, 401],
  ['its token gets other roles', [tokenOf('ci', ['viewer'])], ROLES.admin, 404],
  ['its role is narrowed', [tokenOf('ci', ['builder'])], ROLES.viewer, 404],
])(
  "a reload ends a caller's sessions, streams and calls when %s, and no one else's",
  async (_, tokens, builder, status) => {
    const { url, reload } = await serve({
      auth: { tokens: [kept, tokenOf('ci', ['builder'])] },
      roles: { ...ROLES, builder: ROLES.admin },
    });
    const [ci, other] = await Promise.all(['ci', 'kept'].map((name) => openStreams(url, as(name))));
    const [ciPids, otherPids] = await Promise.all(['ci', 'kept'].map((name) => startCalls(url, as(name))));

    expect(await reload({ auth: { tokens: [kept, ...tokens] }, roles: { ...ROLES, builder } })).toBe('Reloaded');
    await Promise.all([...ci.streams.map(({ ended }) => ended), ...ciPids.map(expectEnded)]);
    expect([await ping(url, ci.session), await ping(url, other.session)]).toEqual([status, 200]);
    expect(other.streams.map(({ res }) => res.closed)).toEqual([false, false, false]);
    expect(otherPids.map(isRunning)).toEqual([true, true, true]);
  },
);

test('replacing or removing a token file revokes its token', async () => {
  const auth = { tokens: [{ name: 'ci', tokenFile: 'ci.token' }] };
  const { url, config } = await serve({ auth }, { files: { 'ci.token': secretOf('old') } });
  const file = join(dirname(config), 'ci.token');
  const stream = await open(url, { headers: as('old') });
  writeFileSync(file, secretOf('new'));
  await stream.ended;
  expect([await statusOf(url, as('old')), await statusOf(url, as('new'))]).toEqual([401, 200]);
  rmSync(file);
  await expect.poll(() => statusOf(url, as('new'))).toBe(401);
});

test('adding auth puts anonymous callers out, and only "auth: none" lets them back', async () => {
  const { url, reload } = await serve({});
  const { streams } = await openStreams(url, {});
  expect(await reload({ builtins: { shell: {} } })).toMatch(/^Not reloaded.*shell over HTTP needs authentication/);
  await reload({ auth: { tokens: [tokenOf('ci')] } });
  await Promise.all(streams.map(({ ended }) => ended));
  expect(await reload({})).toMatch(/^Not reloaded.*"auth" is gone/);
  expect(await statusOf(url)).toBe(401);
  await reload({ auth: 'none', roles: {} });
  expect(await statusOf(url)).toBe(200);
  expect(await reload({ auth: 'none' })).toMatch(/^Not reloaded.*"roles" is gone/);
});

test("one caller can neither evict nor starve another's sessions and streams", async () => {
  const { url } = await serve({
    auth: { tokens: ['hog', 'ann', 'bob'].map((name) => tokenOf(name)) },
    limits: { maxSessions: 4 },
  });
  const ann = await sessionOf(url, as('ann'));
  for (let count = 0; count < 10; count++) await sessionOf(url, as('hog'));
  const statuses = [];
  for (let count = 0; count < 4; count++) statuses.push((await open(url, { headers: as('hog') })).status);
  expect(statuses).toEqual([200, 200, 200, 503]);
  const bob = await sessionOf(url, as('bob'));
  expect([await ping(url, ann), await ping(url, bob)]).toEqual([200, 200]);

  const first = await listen(url, as('hog'));
  for (let count = 0; count < 3; count++) await listen(url, as('hog'));
  expect((await listen(url, as('ann'))).headers['content-type']).toBe('text/event-stream');
  await first.ended;
  expect(await (await listen(url, as('hog'))).ended).toContain('limits.maxSessions');
});

test('among equals, a newcomer takes an idle place and never a busy one', () => {
  const [busy, idle] = [
    { owner: 'a', isIdle: false },
    { owner: 'b', isIdle: true },
  ];
  expect(chooseToEvict([busy, idle], 'c')).toBe(idle);
  expect(chooseToEvict([busy, { ...idle, isIdle: false }], 'c')).toBeUndefined();
});
