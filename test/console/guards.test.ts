import { request } from 'undici';
import { expect, test } from 'vitest';
import { MAX_SESSIONS_PER_OWNER } from '../../src/catalog/sessions.ts';
import { MemorySessions } from '../../src/state/memory/sessions.ts';
import { taskIdIn } from '../helpers/tasks.ts';
import { bearer, editSpec, startTeam, TOOLS, tokenOf, tokensOf } from './rig.ts';

/** Not `fetch`, which sets the Sec-Fetch headers itself and follows redirects. */
async function send(url, headers = {}, form = undefined) {
  const posting = form && { method: 'POST', body: String(new URLSearchParams(form)) };
  const type = form && { 'content-type': 'application/x-www-form-urlencoded' };
  const response = await request(url, { headers: { ...type, ...headers }, ...posting });
  return { status: response.statusCode, headers: response.headers, text: await response.body.text() };
}

async function signIn({ origin }, name) {
  const { headers } = await send(`${origin}/console/sign-in`, {}, { token: tokenOf(name) });
  return { cookie: headers['set-cookie'].split(';')[0] };
}

test('a token is exchanged for a cookie that scripts, other sites and the tools cannot use', async () => {
  const { origin } = await startTeam();
  const at = (path) => `${origin}/console/${path}`;
  expect(await send(at('activity'))).toMatchObject({ status: 401, text: expect.stringContaining('type="password"') });
  const wrong = await send(at('sign-in'), {}, { token: tokenOf('stranger') });
  expect(wrong).toMatchObject({ status: 401, text: expect.stringContaining('unknown or revoked') });
  expect(wrong.headers['set-cookie']).toBeUndefined();

  const { headers } = await send(at('sign-in'), {}, { token: ` ${tokenOf('lead')}\n`, next: 'activity?tool=Echo' });
  expect(headers.location).toBe('./activity?tool=Echo');
  expect(headers['set-cookie']).toMatch(/^sysgate_session=[\w-]{43}; Max-Age=\d+; HttpOnly; SameSite=Lax$/);
  const cookie = headers['set-cookie'].split(';')[0];
  expect((await send(at('activity'), { cookie })).text).toContain('token:lead');
  expect((await send(`${origin}/metrics`, { cookie })).status).toBe(401);

  await send(at('sign-out'), { cookie }, {});
  expect((await send(at('activity'), { cookie })).status).toBe(401);

  for (const next of ['//example.test', 'https://example.test', '/\\example.test', '../mcp']) {
    expect((await send(at('sign-in'), {}, { token: tokenOf('lead'), next })).headers.location).toBe('./');
  }
});

test("a session follows its token's roles, and ends when the token is revoked", async () => {
  const team = await startTeam();
  const [lead, admin] = [await signIn(team, 'lead'), await signIn(team, 'admin')];
  const activity = (headers) => send(`${team.origin}/console/activity`, headers);
  expect((await activity(admin)).text).toContain("Everyone's calls");

  editSpec(team, { auth: { tokens: tokensOf({ admin: ['operator'] }) } });
  await expect.poll(async () => (await activity(lead).catch(() => ({}))).status).toBe(401);
  expect((await activity(admin)).text).toContain('Your own calls');
});

test('a GET changes nothing, and no other site can answer, cancel, sign in, read or frame', async () => {
  const team = await startTeam({ http: { allowedOrigins: ['https://app.example.test'] } });
  const { origin, clientOf, api, runs } = team;
  const ops = await clientOf('ops');
  const [id, task] = [await ops.ask('a'), taskIdIn(await ops.call('Follow', {}))];
  const lead = { ...(await signIn(team, 'lead')), ...bearer('lead') };
  const actions = [`approvals/${id}/approve`, `approvals/${id}/deny`, `tasks/${task}/cancel`, 'sign-out'];
  const urls = [...actions.map((path) => `${origin}/console/${path}`), `${origin}/api/approvals/${id}/approve`];

  for (const url of urls) expect((await send(url, lead)).status, url).toBe(404);
  for (const from of [
    { origin: 'https://other.example.test' },
    { origin: 'https://app.example.test' },
    { origin: 'null' },
    { 'sec-fetch-site': 'same-site' },
    { 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate', 'sec-fetch-dest': 'document' },
  ]) {
    for (const url of [...urls, `${origin}/console/sign-in`]) {
      expect((await send(url, { ...lead, ...from }, {})).status, `${url} ${JSON.stringify(from)}`).toBe(403);
    }
  }
  expect((await send(urls.at(-1), lead, {})).status).toBe(415);
  expect((await api('lead', 'approvals')).approvals).toHaveLength(1);
  expect(await ops.call('TaskStatus', { taskID: task })).toContain('Status: running');
  expect(runs()).toEqual([]);

  const link = { ...lead, 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate' };
  const page = `${origin}/console/approvals/${id}`;
  expect((await send(page, { ...link, 'sec-fetch-dest': 'iframe' })).status).toBe(403);
  expect((await send(`${origin}/api/history`, { ...lead, origin: 'https://app.example.test' })).status).toBe(403);
  const { status, headers } = await send(page, { ...link, 'sec-fetch-dest': 'document' });
  expect(status).toBe(200);
  expect(headers).toMatchObject({ 'x-frame-options': 'DENY', 'cache-control': 'no-store' });
  expect(headers['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'$/,
  );
  await ops.call('CancelTask', { taskID: task });
});

test("a task is shown to its caller and to supervisors, and only those who may approve it can stop another's", async () => {
  const roles = { operator: { tools: ['*'] }, lead: { approve: ['*'], history: 'all' }, dba: { history: 'all' } };
  const { origin, clientOf, page, audit } = await startTeam({ roles });
  const ops = await clientOf('ops');
  const task = taskIdIn(await ops.call('Follow', {}));
  expect(await page('ci', 'tasks')).not.toContain(task);
  expect(await page('dba', 'tasks')).toContain(task);

  const cancelAs = async (name) => (await send(`${origin}/console/tasks/${task}/cancel`, bearer(name), {})).status;
  expect([await cancelAs('ci'), await cancelAs('dba'), await cancelAs('lead')]).toEqual([404, 409, 303]);
  expect(await ops.end(task)).toContain('Status: cancelled');
  expect(audit().filter(({ kind }) => kind === 'cancellation')).toMatchObject([{ caller: 'token:lead', task }]);
});

test('the Tools page shows warnings and a failed reload to supervisors, without quoting the file', async () => {
  const absent = { name: 'Absent', description: 'd', command: 'true', requires: ['no-such-program'] };
  const team = await startTeam({ tools: [...TOOLS, absent] });
  expect(await team.page('lead', 'tools')).toMatch(/no-such-program is not installed.*Mark.*operator.*by lead/s);
  expect(await team.page('dba', 'tools')).not.toMatch(/no-such-program|Mark|operator/);

  editSpec(team, { tools: [{ ...TOOLS[0], env: { PASSWORD: 'hunter2' }, confrim: true }] });
  await expect.poll(() => team.page('lead', 'tools')).toMatch(/was not reloaded.*confrim/s);
  expect(await team.page('lead', 'tools')).not.toContain('hunter2');
  expect(await team.page('ops', 'tools')).not.toContain('was not reloaded');

  editSpec(team, { tools: TOOLS });
  await expect.poll(() => team.page('lead', 'tools')).not.toMatch(/was not reloaded|no-such-program/);
});

test("requests count against a limit of their own, and leave the caller's calls alone", async () => {
  const { api, clientOf } = await startTeam({ limits: { callsPerMinute: 2 } });
  const statuses = [];
  for (const name of ['ops', 'ops', 'ops', 'ci']) statuses.push((await api(name, 'approvals')).status);
  expect(statuses).toEqual([200, 200, 429, 200]);
  expect(await (await clientOf('ops')).call('Echo', { text: 'hello' })).toContain('hello');
});

test("a session expires, and one owner's sign-ins end only that owner's oldest", async () => {
  const store = new MemorySessions();
  const session = (owner, seconds = 60) => ({ owner, sealedToken: 'x', expiresAt: Date.now() + seconds * 1000 });
  await store.put('other', session('lead'));
  for (let count = 0; count <= MAX_SESSIONS_PER_OWNER; count++) await store.put(`${count}`, session('ops'));
  await store.put('late', session('ci', -1));
  const found = await Promise.all(['other', '0', '1', 'late'].map((key) => store.get(key)));
  expect(found.map(Boolean)).toEqual([true, false, true, false]);
});
