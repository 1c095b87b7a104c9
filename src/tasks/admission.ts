import { type AdoptedCall, isActive, type Task, taskUri } from '../catalog/task.ts';
import { UserError } from '../support/errors.ts';

/** The finished tasks to evict so that `call` fits, oldest first. Throws where it cannot fit. */
export function makeRoom(tasks: readonly Task[], call: AdoptedCall, maxTasks: number): Task[] {
  const active = tasks.filter(isActive);
  const sameTool = active.filter(({ tool }) => tool === call.tool);
  if (call.concurrency !== undefined && sameTool.length >= call.concurrency) {
    const own = sameTool.filter(({ caller }) => caller === call.caller.name).map(({ id }) => taskUri(id));
    throw new UserError(
      `${call.tool} is already running, and runs ${call.concurrency} at a time. Nothing was started. ` +
        (own.length > 0 ? `Wait for it with TaskStatus: ${own.join(' ')}` : 'Try again later.'),
    );
  }
  if (active.length >= maxTasks) {
    throw new UserError(
      `All ${maxTasks} task slots hold active tasks (maxAsyncTasks). Nothing was started. ` +
        'Wait for one to finish, or cancel one with CancelTask.',
    );
  }
  return tasks.filter((task) => !isActive(task)).slice(0, Math.max(0, tasks.length + 1 - maxTasks));
}
