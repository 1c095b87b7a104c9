// Who gets a task slot. One caller may fill them all. A caller who holds less than an equal share always gets one, even
// past the limit, and never loses a result to another's task.

import { isActive, type TaskSummary, taskUri } from '../../state/task.ts';
import { UserError } from '../../support/errors.ts';
import { fairShare, holdings } from '../../support/fair-share.ts';

const byCaller = (tasks: readonly TaskSummary[]) => holdings(tasks, ({ caller }) => caller);

function checkConcurrency(active: readonly TaskSummary[], { tool, caller }: TaskSummary, concurrency: number): void {
  const sameTool = active.filter((task) => task.tool === tool);
  if (sameTool.length < concurrency) return;
  const own = sameTool.filter((task) => task.caller === caller).map(({ id }) => taskUri(id));
  throw new UserError(
    `${tool} is already running, and runs ${concurrency} at a time. Nothing was started. ` +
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

/** The oldest finished tasks of the callers who hold more than their share. An unreadable task is nobody's share. */
function evictions(tasks: readonly TaskSummary[], maxTasks: number): string[] {
  const held = byCaller(tasks.filter(({ caller }) => caller !== ''));
  const share = fairShare(maxTasks, held.size);
  const evicted: string[] = [];
  for (const task of tasks) {
    if (tasks.length - evicted.length <= maxTasks) break;
    const count = held.get(task.caller) ?? Number.POSITIVE_INFINITY;
    if (isActive(task) || count <= share) continue;
    held.set(task.caller, count - 1);
    evicted.push(task.id);
  }
  return evicted;
}

/** The IDs of the tasks to evict so that `added` fits. Throws where it cannot fit. `tasks` come oldest first. */
export function makeRoom(
  tasks: readonly TaskSummary[],
  added: TaskSummary,
  { maxTasks, concurrency }: { maxTasks: number; concurrency?: number },
): string[] {
  const active = tasks.filter(isActive);
  if (concurrency !== undefined) checkConcurrency(active, added, concurrency);
  checkSlots(active, added, maxTasks);
  return evictions([...tasks, added], maxTasks);
}
