// Approving is a right that a role gives, and both sides learn the same outcome.
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { bearer, ROLES, startTeam, TOOLS, tokensOf } from '../../console/rig.ts';
import { runCli } from '../../helpers/cli.ts';
import { configFile } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { taskIdIn } from '../../helpers/tasks.ts';

const WITHOUT_ROLES = { tokens: tokensOf({ ops: undefined, ci: undefined }) };
const PAGER = { name: 'Page', description: 'd', command: 'echo {{summary}} >> runs', parameters: ['summary'] };

test('with tokens and no roles, nobody answers on the web, or sees the call of another', async () => {
  const { clientOf, api, page, local, runs } = await startTeam({ roles: undefined, auth: WITHOUT_ROLES });
  const ops = await clientOf('ops');
  const handle = await ops.call('Mark', { word: 'private-word' });
  const id = taskIdIn(handle);
  expect(handle).not.toContain('/console/');

  expect((await api('ops', `approvals/${id}/approve`, {})).error.message).toContain('None of your roles');
  expect((await api('ci', `approvals/${id}/approve`, {})).status).toBe(404);
  expect((await api('ci', 'approvals')).approvals).toEqual([]);
  expect(await page('ci', 'approvals')).not.toContain('private-word');
  expect(runs()).toEqual([]);
  expect((await local(['approve', id])).code).toBe(0);
});

test('where only the web could answer and no role may, the call is refused with the fix', async () => {
  const spec = { approvals: { via: ['web'] }, auth: WITHOUT_ROLES, tools: TOOLS };
  const { call } = await openGateway(configFile(spec));
  expect((await call('Mark', { word: 'a' })).text).toContain('no role has "approve"');
});

test("an approver's hosts bind them, in answering and in cancelling", async () => {
  const approving = (hosts) => ({ approve: ['*'], hosts });
  const { clientOf, api, page, origin } = await startTeam({
    hosts: { web1: { groups: ['staging'] }, web2: { groups: ['production'] } },
    ssh: { configFile: '/dev/null' },
    tools: [{ name: 'Deploy', description: 'd', command: 'true', hosts: ['all'], confirm: true }],
    roles: {
      operator: { tools: ['*'], hosts: ['all'] },
      lead: ROLES.lead,
      staging: approving(['staging']),
      production: approving(['web2']),
      reader: { tools: ['*'], hosts: ['all'], history: 'all' },
    },
    auth: {
      tokens: tokensOf({
        ...{ ops: ['operator'], lead: ['lead'], junior: ['staging'] },
        ...{ watcher: ['staging', 'reader'], both: ['staging', 'production'] },
      }),
    },
  });
  const ops = await clientOf('ops');
  const ids = {};
  for (const host of ['staging', 'production', 'all']) ids[host] = taskIdIn(await ops.call('Deploy', { host }));
  const answerable = async (name) =>
    (await api(name, 'approvals')).approvals
      .filter(({ obstacle }) => !obstacle)
      .map(({ details }) => details.hosts.join());

  for (const name of ['junior', 'watcher']) expect(await answerable(name)).toEqual(['web1']);
  for (const name of ['lead', 'both']) expect(await answerable(name)).toEqual(['web1', 'web2', 'web1,web2']);
  expect((await api('junior', `approvals/${ids.production}/deny`, {})).status).toBe(404);
  expect((await api('watcher', `approvals/${ids.all}/deny`, {})).error.message).toContain('"hosts"');
  expect(await page('watcher', `tasks/${ids.staging}`)).toContain('/cancel');
  const cancel = { method: 'POST', headers: bearer('watcher'), redirect: 'manual' };
  expect((await fetch(`${origin}/console/tasks/${ids.production}/cancel`, cancel)).status).toBe(409);

  expect((await api('junior', `approvals/${ids.staging}/deny`, {})).status).toBe(200);
  expect((await api('lead', `approvals/${ids.production}/deny`, {})).status).toBe(200);
  await ops.end(ids.production);
  expect((await api('junior', `approvals/${ids.production}`)).error.message).not.toContain('lead');
});

test.each([
  ['"*"', { anonymous: { tools: ['*', 'Pa?e'] } }, false],
  ['no roles', undefined, false],
  ['its name', { anonymous: { tools: ['Page'] } }, true],
])('the notifier, for a caller with %s', async (_, roles, isGranted) => {
  const spec = { auth: 'none', roles, approvals: { notify: 'Page' }, tools: [{ ...PAGER, workingDir: '.' }] };
  const { gateway, call } = await openGateway(configFile(spec));
  const visitor = { name: 'anonymous', roles: ['anonymous'], via: 'none' };
  expect(gateway.searchableTools(visitor).some(({ name }) => name === 'Page')).toBe(isGranted);
  const forged = await call(
    'linux_system_tool_call',
    { name: 'Page', arguments: { summary: 'x' } },
    { caller: visitor },
  );
  expect(forged.isError).toBe(!isGranted);
});

test('a client on stdio cannot call the notifier, while a person at the command line can try it', async () => {
  const config = configFile({ approvals: { notify: 'Page' }, tools: [{ ...PAGER, workingDir: '.' }] });
  const server = [process.execPath, inject('program'), '--transport', 'stdio', '--config', config];
  const call = ['tool', 'Page', '--summary', 'x'];
  const onStdio = await runCli([...server.map((word) => `--command=${word}`), ...call]);
  const direct = await runCli(['--config', config, ...call]);
  expect([onStdio.code, direct.code]).toEqual([3, 0]);
});

test("a caller's own history does not tell what is forbidden from what is not there", async () => {
  const { clientOf, api, page } = await startTeam({ roles: { ...ROLES, operator: { tools: ['Echo'] } } });
  const ops = await clientOf('ops');
  for (const name of ['Mark', 'Murk']) await ops.call(name, { word: 'a' }).catch(() => {});
  const { calls } = await api('ops', 'history');
  const told = calls.map(({ id, call, time, ...rest }) => JSON.stringify(rest).replaceAll('Murk', 'Mark'));
  expect(told).toEqual([told[1], told[0]]);
  for (const { id } of calls) {
    // An ID that is made from the line would give its reason away.
    expect(id).toMatch(/^[0-9a-f]{12}$/);
    expect((await api('ops', `history/${id}`)).reason).toBe('not_found');
    expect(await page('ops', `activity/${id}`)).not.toContain('forbidden');
  }
  expect((await api('lead', 'history')).calls.map(({ reason }) => reason)).toEqual(['not_found', 'forbidden']);
});

test('what became of a request is found by its ID, also by an approver who sees no history', async () => {
  const roles = { ...ROLES, dba: { approve: ['Mark'] } };
  const { clientOf, api } = await startTeam({ roles, audit: undefined, approvals: { timeoutSeconds: 5 } });
  const ops = await clientOf('ops');
  const denied = await ops.ask('a');
  await api('lead', `approvals/${denied}/deny`, {});
  const expired = await ops.ask('b');
  await Promise.all([denied, expired].map(ops.end));
  const lateAnswer = async (name, id) => (await api(name, `approvals/${id}/approve`, {})).error.message;

  await expect.poll(() => lateAnswer('dba', denied)).toMatch(/it was denied by token:lead at \d{4}-/);
  await expect.poll(() => lateAnswer('dba', expired)).toMatch(/its time ran out at \d{4}-/);
  expect(await lateAnswer('ci', denied)).not.toContain('lead');
});

/** A call that waits in this process, and the clock stepped past its deadline. */
async function waitingPastItsTime() {
  const opened = await openGateway(configFile({ tools: TOOLS, approvals: { via: ['cli'] } }));
  const taskID = taskIdIn((await opened.call('Mark', { word: 'a' })).text);
  const waiting = await opened.pending.queue.find(taskID);
  vi.useFakeTimers({ toFake: ['Date'], now: waiting.expiresAt + 1000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  return {
    approve: () => opened.pending.queue.answer(waiting, { name: 'lead', channel: 'cli' }, 'approved'),
    end: async () => (await opened.call('TaskStatus', { taskID, waitSeconds: 20 })).text,
  };
}

test('an answer just after the clock has stepped forward has one outcome for both sides', async () => {
  const { approve, end } = await waitingPastItsTime();
  const [answer] = await Promise.allSettled([approve()]);
  expect(await end()).toContain(answer.status === 'fulfilled' ? 'Status: completed' : 'nobody approved it in time');
});

test('a request whose time passed while the machine slept expires, and takes no answer', async () => {
  const { approve, end } = await waitingPastItsTime();
  expect(await end()).toContain('nobody approved it in time');
  await expect(approve()).rejects.toThrow('no longer waits');
});
