import { errorResult } from '../catalog/content.ts';
import { isActive, type Task } from '../catalog/task.ts';
import { isAlive, isFromEarlierBoot } from '../process/identity.ts';
import type { TaskRecord, TaskStore } from '../state/stores.ts';

/** Why an active task's owner will never finish it, if that is so. */
function whyOrphaned(store: TaskStore, { id, owner, status }: TaskRecord): string | undefined {
  if (store.lease(id) === 'gone')
    return "The task's result could not be saved. The disk that holds stateDir may be full.";
  if (isAlive(owner)) return undefined;
  if (isFromEarlierBoot(owner)) return 'The machine restarted before the task finished.';
  return status === 'pending'
    ? 'The gateway stopped while the task was waiting. Call the tool again.'
    : 'The process that ran the task was killed before the task finished.';
}

/** A task as it really stands. An unreadable one has no caller. */
export function readTask(store: TaskStore, id: string): Task | undefined {
  const record = store.read(id);
  if (!record) return undefined;
  if ('problem' in record) {
    const unknown = { id, tool: 'unknown', caller: '', arguments: {}, createdAt: 0, finishedAt: 0 };
    return { ...unknown, status: 'failed', result: errorResult(record.reason) };
  }
  const { version: _, owner, ...task } = record;
  if (!isActive(task)) return task;
  const reason = whyOrphaned(store, record);
  const latestOutput = store.latestOutput(id);
  if (!reason) return { ...task, latestOutput };

  // The owner may have finished, or handed the task on, just before it went.
  const again = store.read(id);
  if (!again || 'problem' in again || again.owner !== owner || !isActive(again)) return readTask(store, id);
  const text = latestOutput ? `${reason} Its last output:\n${latestOutput}` : reason;
  return { ...task, status: 'failed', message: undefined, finishedAt: store.touchedAt(id), result: errorResult(text) };
}
