import { expect, test } from 'vitest';
import { faults, sound } from './helpers.ts';

const page = (more = {}) => ({ name: 'Page', description: 'd', command: 'true', ...more });
const notifying = (tool) => ({ approvals: { notify: 'Page' }, tools: [tool] });
const auth = { proxy: { userHeader: 'X-User' } };

test.each([
  [{ approvals: { notify: 'Pager' }, tools: [page()] }, 'Did you mean "Page"?'],
  [notifying(page({ confirm: true })), 'needs approval itself'],
  [notifying(page({ parameters: ['summary', 'topic'] })), 'needs "topic"'],
  [{ approvals: { via: ['web'] } }, 'without authentication'],
  [{ approvals: { via: ['web'] }, auth, roles: { ops: {} } }, 'no role has "approve"'],
  [{ approvals: { via: ['web'] }, auth, roles: { lead: { approve: ['*'] } } }, 'nobody holds a role with "approve"'],
  [{ console: true, auth, tools: [page({ confirm: true })] }, 'no role has "approve"'],
  [
    { console: true, auth, roles: { lead: { approve: ['*'] } }, builtins: { shell: { confirm: true } } },
    'give "lead" to',
  ],
  [{ approvals: { via: ['client'], secondPerson: true } }, 'only through "web" or "cli"'],
  [{ approvals: { via: ['desktop'] }, tools: [page({ secondPerson: true })] }, 'only through "web" or "cli"'],
  [{ roles: { ops: { history: 'everything' } } }, 'own'],
])('fault %# in the approval settings is reported', (spec, message) => {
  expect(faults(spec).join('\n')).toContain(message);
});

test.each([{ users: { ana: ['lead'] } }, { rolesHeader: 'X-Roles' }])('an approver given by %j is enough', (more) => {
  const access = { auth: { proxy: { ...auth.proxy, ...more } }, roles: { lead: { approve: ['*'] } } };
  expect(faults({ console: true, ...access, tools: [page({ confirm: true })] })).toEqual([]);
});

test('the console brings the web channel, unless the channels are named', () => {
  expect(sound({}).approvals.via).toEqual(['client', 'desktop', 'cli']);
  expect(sound({ console: true }).approvals.via).toEqual(['client', 'desktop', 'web', 'cli']);
  expect(sound({ console: true, approvals: { via: ['cli'] } }).approvals.via).toEqual(['cli']);
});

test('a tool that wants a second person needs approval', () => {
  expect(sound({ tools: [page({ secondPerson: true })] }).tools[0].confirm).toBe(true);
});
