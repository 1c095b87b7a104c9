// What `maxAsyncTasks` bounds: the active tasks, and the listed ones. One caller may fill every slot. A caller who holds
// less than an equal share always gets one, even past the limit.
import { isActive, type TaskSummary, taskUri } from '../../state/task.ts';
import { UserError } from '../../support/errors.ts';
import { fairShare, holdings } from '../../support/fair-share.ts';

const byCaller = (tasks: readonly TaskSummary[]) => holdings(tasks, ({ caller }) => caller);

function whatTheyDo(tasks: readonly TaskSummary[]): string {
  const all = (status: TaskSummary['status']) => tasks.every((task) => task.status === status);
  if (all('pending')) return 'has not run yet: an earlier call waits for approval. It';
  return all('stopping') ? 'is still stopping, and' : 'is already running, and';
}

function checkConcurrency(active: readonly TaskSummary[], { tool, caller }: TaskSummary, concurrency: number): void {
  const sameTool = active.filter((task) => task.tool === tool);
  if (sameTool.length < concurrency) return;
  const own = sameTool.filter((task) => task.caller === caller).map(({ id }) => taskUri(id));
  throw new UserError(
    `${tool} ${whatTheyDo(sameTool)} runs ${concurrency} at a time. Nothing was started. ` +
      (own.length > 0 ? `Wait for it with TaskStatus: ${own.join(' ')}` : 'Try again later.'),
  );
}

function checkSlots(active: readonly TaskSummary[], added: TaskSummary, maxTasks: number): void {
  const held = byCaller([...active, added]);
  if (active.length < maxTasks || (held.get(added.caller) ?? 0) <= fairShare(maxTasks, held.size)) return;
  throw new UserError(
    `All ${maxTasks} task slots hold active tasks (maxAsyncTasks). Nothing was started. ` +
      'Wait for one to finish, or cancel one with CancelTask.',
  );
}

/** Throws where `added` does not fit beside the active tasks. */
export function requireRoom(
  active: readonly TaskSummary[],
  added: TaskSummary,
  { maxTasks, concurrency }: { maxTasks: number; concurrency?: number },
): void {
  if (concurrency !== undefined) checkConcurrency(active, added, concurrency);
  checkSlots(active, added, maxTasks);
}

/** For each caller, the active tasks and then the last to have finished, up to `maxTasks` in all. The order is kept. */
export function listed(tasks: readonly TaskSummary[], maxTasks: number): TaskSummary[] {
  const shown = new Set(tasks.filter(isActive));
  const counts = byCaller([...shown]);
  const finished = tasks.filter((task) => !isActive(task));
  for (const task of finished.sort((a, b) => (b.finishedAt ?? 0) - (a.finishedAt ?? 0))) {
    const count = counts.get(task.caller) ?? 0;
    if (count < maxTasks) shown.add(task);
    counts.set(task.caller, count + 1);
  }
  return tasks.filter((task) => shown.has(task));
}
