import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorResult } from '../../catalog/content.ts';
import { isAlive, isFromEarlierBoot } from '../../process/identity.ts';
import { asStopping, isActive, type Task } from '../task.ts';
import { tryRename } from './folder.ts';
import { readRecord, type TaskRecord } from './record.ts';

/**
 * An empty file beside the record, whose name is the message: a rename works even on a full disk.
 * `held`: the task should run. `cancel`: it should stop. `gone`: its owner could not record the end.
 */
type Flag = 'held' | 'cancel' | 'gone';

const flagIn = (folder: string): Flag =>
  (['held', 'cancel'] as const).find((name) => existsSync(join(folder, name))) ?? 'gone';

export function setFlag(folder: string, flag: 'cancel' | 'gone'): void {
  for (const name of ['held', 'cancel']) tryRename(join(folder, name), join(folder, flag));
}

function latestOutputIn(folder: string): string | undefined {
  try {
    return readFileSync(join(folder, 'latest.txt'), 'utf8');
  } catch {
    return undefined;
  }
}

const changedAt = (folder: string) => Math.round(statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0);

/** Why an active task will never finish, if that is so. */
function whyOrphaned({ owner, status, handle }: TaskRecord, flag: Flag): string | undefined {
  if (flag === 'gone') return "The task's result could not be saved. The disk that holds stateDir may be full.";
  // The next gateway finds a job by its handle.
  if (handle || isAlive(owner)) return undefined;
  if (isFromEarlierBoot(owner)) return 'The machine restarted before the task finished.';
  return status === 'pending'
    ? 'The gateway stopped while the task was waiting. Call the tool again.'
    : 'The process that ran the task was killed before the task finished.';
}

/** The task in `folder` as it really stands. An unreadable one has no caller. */
export function readTask(folder: string, id: string): (Task & { readonly isFromNewerRelease?: boolean }) | undefined {
  const record = readRecord(folder, id);
  if (!record) return undefined;
  if ('problem' in record) {
    const unknown = { id, tool: 'unknown', caller: '', arguments: {}, createdAt: 0, finishedAt: changedAt(folder) };
    const isFromNewerRelease = record.problem === 'newer';
    return { ...unknown, status: 'failed', result: errorResult(record.reason), isFromNewerRelease };
  }
  const { version: _version, owner: _owner, ...task } = record;
  if (!isActive(task)) return task;
  const flag = flagIn(folder);
  const reason = whyOrphaned(record, flag);
  const latestOutput = latestOutputIn(folder);
  if (!reason) return { ...(flag === 'cancel' ? asStopping(task) : task), latestOutput };

  // The owner may have finished, or handed the task on, just before it went.
  if (JSON.stringify(readRecord(folder, id)) !== JSON.stringify(record)) return readTask(folder, id);
  const text = latestOutput ? `${reason} Its last output:\n${latestOutput}` : reason;
  return {
    ...task,
    status: 'failed',
    message: undefined,
    finishedAt: changedAt(folder),
    result: errorResult(text),
    wasInterrupted: flag !== 'gone',
  };
}
