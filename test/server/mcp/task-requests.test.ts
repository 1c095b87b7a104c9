import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { expect, test } from 'vitest';
import { bearer, startTeam } from '../../console/rig.ts';
import { connect } from '../../helpers/server.ts';
import { taskIdIn } from '../../helpers/tasks.ts';

/** The `tasks/*` methods of each revision, as one caller. */
const REVISIONS = {
  async 2026(server, headers) {
    const tasks = new TasksClientExtension();
    await connect('http-2026', server, { headers, extensions: [tasks] });
    return tasks;
  },
  async 2025(server, headers) {
    const { tasks } = (await connect('old-http', server, { headers })).experimental;
    return { get: (id) => tasks.getTask(id), cancel: (id) => tasks.cancelTask(id) };
  },
};

test.each(Object.keys(REVISIONS))(
  '%s: cancellations are audited, and requests have a limit of their own',
  async (year) => {
    const { server, clientOf, audit, api } = await startTeam({ limits: { callsPerMinute: 3 } });
    const ops = await clientOf('ops');
    const task = taskIdIn(await ops.call('Follow', {}));
    const [own, other] = await Promise.all(['ops', 'ci'].map((name) => REVISIONS[year](server, bearer(name))));

    await expect(other.cancel(task)).rejects.toThrow('There is no task');
    await own.cancel(task);
    expect(audit().filter(({ kind }) => kind === 'cancellation')).toMatchObject([
      { caller: 'token:ci', task, outcome: 'refused', reason: 'not_found' },
      { caller: 'token:ops', task, name: 'Follow', outcome: 'ok' },
    ]);
    await expect.poll(() => audit().at(-1).outcome).toBe('cancelled');
    expect(await api('lead', `history/${task}`)).toMatchObject({ caller: 'token:ops', outcome: 'cancelled' });

    await expect(Promise.all([1, 2, 3, 4].map(() => own.get(task)))).rejects.toThrow('Too many requests about tasks');
    expect(await ops.call('Echo', { text: 'hello' })).toContain('hello');
  },
);
