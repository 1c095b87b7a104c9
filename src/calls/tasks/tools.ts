import { defineTool, type Tool } from '../../catalog/tool.ts';
import { isActive, type Task, type TaskSummary, taskUri } from '../../state/task.ts';
import { shortened } from '../../support/quoting.ts';
import type { TaskRegistry } from './registry.ts';
import { describeTask, elapsed } from './text.ts';

/** Under the 60 s after which many clients give up. */
const MAX_WAIT_SECONDS = 45;
const MAX_REASON_LENGTH = 120;

const taskID = { type: 'string', description: "The task's ID or URI." } as const;

/** A failure says why, so that a call which was denied does not read as one that ran. */
function lineAbout(task: TaskSummary, now: number): string {
  const [why] = task.failure?.split('\n') ?? [];
  const line = `${taskUri(task.id)} ${task.tool}: ${task.status}, ${elapsed(task, now)}`;
  return why ? `${line}. ${shortened(why, MAX_REASON_LENGTH)}` : line;
}

export function taskTools(tasks: TaskRegistry): Tool[] {
  const describe = (task: Task) => describeTask(task, tasks.now());

  const listPendingTasks = defineTool({
    name: 'ListPendingTasks',
    description: 'List your background tasks: those under way, then those that have finished.',
    annotations: { readOnlyHint: true },
    parameters: {},
    async run(_args, { caller }) {
      const all = await tasks.list(caller);
      const lines = (active: boolean) =>
        all
          .filter((task) => isActive(task) === active)
          .map((task) => lineAbout(task, tasks.now()))
          .join('\n');
      return [lines(true) || 'No task is pending or running.', lines(false)].filter(Boolean).join('\n\nFinished:\n');
    },
  });

  const taskStatus = defineTool({
    name: 'TaskStatus',
    description: "Get a background task's status and latest output, or its result once it has finished.",
    annotations: { readOnlyHint: true },
    staysCall: true,
    boundsOwnOutput: true,
    parameters: {
      taskID,
      waitSeconds: {
        type: 'number',
        default: 0,
        min: 0,
        description: `Wait this long for it to finish, up to ${MAX_WAIT_SECONDS}.`,
      },
    },
    async run({ taskID, waitSeconds }, { caller, signal }) {
      if (waitSeconds === 0) return describe(await tasks.get(taskID, caller));
      const waiting = new AbortController();
      const stop = () => waiting.abort();
      const timer = setTimeout(stop, Math.min(waitSeconds, MAX_WAIT_SECONDS) * 1000);
      signal.addEventListener('abort', stop);
      return describe(await tasks.wait(taskID, caller, waiting.signal).finally(() => clearTimeout(timer)));
    },
  });

  const cancelTask = defineTool({
    name: 'CancelTask',
    description: 'Stop a background task.',
    annotations: { idempotentHint: true },
    staysCall: true,
    boundsOwnOutput: true,
    parameters: { taskID },
    run: async ({ taskID }, { caller }) => describe(await tasks.cancel(taskID, caller)),
  });

  return [listPendingTasks, taskStatus, cancelTask];
}
