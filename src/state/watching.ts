import type { TaskStore } from './stores.ts';
import { isActive, type Task } from './task.ts';

/** Calls `look` now and after each change to a task, one call at a time, until it gives something or `signal` aborts. */
export async function watchUntil<Found>(
  store: Pick<TaskStore, 'watch'>,
  id: string,
  signal: AbortSignal,
  look: () => Promise<Found | undefined>,
): Promise<Found | undefined> {
  let wake = () => {};
  const onChange = () => wake();
  const stopWatching = store.watch(id, onChange);
  signal.addEventListener('abort', onChange);
  try {
    while (!signal.aborted) {
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const found = await look();
      if (found !== undefined) return found;
      await changed;
    }
    return undefined;
  } finally {
    stopWatching();
    signal.removeEventListener('abort', onChange);
  }
}

/** Resolves with the finished task; with nothing if it is removed, or `signal` aborts. `onSeen` gets each reading. */
export async function untilFinished(
  store: TaskStore,
  id: string,
  signal: AbortSignal,
  onSeen?: (task: Task) => void,
): Promise<Task | undefined> {
  const found = await watchUntil(store, id, signal, async () => {
    const task = await store.get(id);
    if (task) onSeen?.(task);
    return task && isActive(task) ? undefined : { task };
  });
  return found?.task;
}
