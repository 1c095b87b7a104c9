import { RELATED_TASK_META_KEY, type Result } from '@modelcontextprotocol/server';
import type { TaskRegistry } from '../../calls/tasks/registry.ts';
import { isActive, summaryOf, type TaskSummary } from '../../state/task.ts';
import { UnavailableError, UserError } from '../../support/errors.ts';
import { toProtocolError } from './errors.ts';
import {
  commonFields,
  HAS_NO_CURSOR,
  lifetimeMs,
  NAMES_A_TASK,
  POLL_INTERVAL_MS,
  type TaskProtocol,
} from './task-protocol.ts';

const describe = (task: TaskSummary, tasks: TaskRegistry) => ({
  status: isActive(task) ? 'working' : task.status,
  // Clients do not fetch the result of a failed task, so the reason goes here too.
  statusMessage: task.failure ?? task.message,
  ttl: lifetimeMs(task, tasks),
  pollInterval: POLL_INTERVAL_MS,
  // Last, since Node 20 is slow to add to a copy, and a list can have thousands of these.
  ...commonFields(task),
});

/** The tasks of 2025-11-25, where a result that says `isError` makes a failed task. */
export const legacyTasks: TaskProtocol = {
  capabilities: { tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } } },
  isDeclaredBy: (capabilities) => capabilities?.tasks !== undefined,

  // A task must begin as working, however quick it was. The SDK refuses a call's result that has no content.
  created: (task, tasks) => ({ task: { ...describe(summaryOf(task), tasks), status: 'working' }, content: [] }),

  setHandlers(server, { gateway: { tasks, taskRequests }, caller, log }) {
    async function answer(work: () => Result | Promise<Result>): Promise<Result> {
      try {
        await taskRequests.count(caller);
        return await work();
      } catch (error) {
        throw toProtocolError(error, log);
      }
    }

    async function resultOf(taskId: string, signal: AbortSignal): Promise<Result> {
      const { id, result } = await tasks.wait(taskId, caller, signal);
      if (!result) throw new UserError(`Task ${id} has no result.`);
      return { ...result, _meta: { [RELATED_TASK_META_KEY]: { taskId: id } } };
    }

    async function cancel(taskId: string): Promise<Result> {
      const { task, wasActive } = await taskRequests.cancel(taskId, caller);
      if (wasActive && task.status === 'cancelled') return describe(task, tasks);
      // This revision's only answer is `cancelled`, which would not be true yet.
      if (task.status === 'stopping') throw new UnavailableError(`Task ${task.id} is still stopping. ${task.message}`);
      throw new UserError(`Task ${task.id} cannot be cancelled: its status is ${task.status}.`);
    }

    server.setRequestHandler('tasks/list', HAS_NO_CURSOR, () =>
      answer(async () => ({ tasks: (await tasks.list(caller)).map((task) => describe(task, tasks)) })),
    );
    server.setRequestHandler('tasks/get', NAMES_A_TASK, ({ taskId }) =>
      answer(async () => describe(summaryOf(await tasks.get(taskId, caller)), tasks)),
    );
    server.setRequestHandler('tasks/result', NAMES_A_TASK, ({ taskId }, { mcpReq }) =>
      answer(() => resultOf(taskId, mcpReq.signal)),
    );
    server.setRequestHandler('tasks/cancel', NAMES_A_TASK, ({ taskId }) => answer(() => cancel(taskId)));
  },
};
