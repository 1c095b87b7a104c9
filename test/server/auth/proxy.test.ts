import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inRanges } from '../../../src/support/addresses.ts';
import { tempFolder } from '../../helpers/files.ts';
import { open } from '../http/rig.ts';
import { as, ROLES, serve, statusOf, tokenOf, toolsOf, whoAmI } from './rig.ts';

const proxy = { userHeader: 'X-Remote-User', rolesHeader: 'X-Remote-Groups', roles: ['viewer'] };
const ann = { 'x-remote-user': 'ann' };

test('the header is believed from a trusted proxy, and ignored from any other peer', async () => {
  const auth = { proxy, tokens: [tokenOf('ci', ['viewer'])] };
  const { url } = await serve({ auth, roles: ROLES, http: { trustedProxies: ['127.0.0.0/31'] } });
  expect(await whoAmI(url, { ...ann, authorization: 'Basic YW5uOnB3' })).toBe('proxy:ann');
  expect(await whoAmI(url, { 'x-remote-user': Buffer.from('Zoë').toString('latin1') })).toBe('proxy:Zoë');
  expect(await whoAmI(url, as('ci'))).toBe('token:ci');
  expect(await toolsOf(url, ann)).toEqual(['Who']);
  expect(await toolsOf(url, { ...ann, 'x-remote-groups': 'staff, admin' })).toContain('Hang');
  expect(await toolsOf(url, { ...as('ci'), 'x-remote-groups': 'admin' })).toEqual(['Who']);
  for (const user of ['', '(null)']) expect(await statusOf(url, { 'x-remote-user': user })).toBe(401);
  expect(await statusOf(url, { 'x-remote-user': ['ann', 'root'] })).toBe(400);
  expect(await statusOf(url, { ...ann, 'x-remote-groups': ['viewer', 'admin'] })).toBe(400);

  const stranger = { localAddress: '127.0.0.2' };
  expect(await statusOf(url, { ...ann, 'x-forwarded-for': '127.0.0.1' }, stranger)).toBe(401);
  expect(await statusOf(url, { 'x-remote-user': ['ann', 'root'], ...as('ci') }, stranger)).toBe(200);
});

test('the header is believed on a Unix socket, which only its owner and group can open', async () => {
  const socketPath = join(tempFolder(), 'mcp.sock');
  await serve({ auth: { proxy }, roles: ROLES }, { listen: `unix:${socketPath}` });
  expect(statSync(socketPath).mode & 0o777).toBe(0o660);
  expect(await statusOf('http://localhost/mcp', ann, { socketPath })).toBe(200);
  expect(await statusOf('http://localhost/mcp', {}, { socketPath })).toBe(401);
});

test("single users get more roles, and losing them ends no other user's stream, even beside a typo", async () => {
  const spec = (users) => ({
    auth: { proxy: { ...proxy, users } },
    roles: ROLES,
    http: { trustedProxies: '127.0.0.1' },
  });
  const { url, reload } = await serve(spec({ lead: ['admin'] }));
  const lead = { 'x-remote-user': 'lead' };
  expect(await toolsOf(url, lead)).toContain('Hang');
  for (const user of ['ann', 'constructor']) expect(await toolsOf(url, { 'x-remote-user': user })).toEqual(['Who']);

  const [ofLead, ofAnn] = await Promise.all([lead, ann].map((headers) => open(url, { headers })));
  expect(await reload(spec({ bob: ['admn'] }))).toMatch(/^Not reloaded.*no role "admn"/);
  await ofLead.ended;
  expect([await toolsOf(url, lead), ofAnn.res.closed]).toEqual([['Who'], false]);
});

test.each([
  ['10.0.0.0/8', '::ffff:10.1.2.3', true],
  ['10.0.0.1', '::ffff:10.0.0.1', true],
  ['::ffff:10.0.0.1', '10.0.0.1', true],
  ['fd00::/8', 'fd12::1', true],
  ['10.0.0.0/8', '::ffff:11.0.0.1', false],
  ['127.0.0.1', '::1', false],
  ['0.0.0.0/0', '', false],
])('%s holds %s: %s', (range, address, holds) => expect(inRanges([range])(address)).toBe(holds));
