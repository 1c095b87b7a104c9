// A task as its row holds it.
import type { ApprovalAnswer } from '../approvals.ts';
import { asStopping, isActive, summaryOf, type Task } from '../task.ts';

export interface TaskRow {
  readonly task: string;
  /** Set while it has no owner. */
  readonly awaited_until: Date | null;
  readonly lost_at: Date | null;
  readonly latest_output: Buffer | null;
  readonly is_cancel_requested: boolean;
  readonly stage: string | null;
  readonly answer: string | null;
}

/** What to select for a TaskRow, and from where. */
export const TASK_COLUMNS = 'task, awaited_until, lost_at, latest_output, is_cancel_requested, stage, answer';
export const TASK_TABLES = 'sysgate_tasks left join sysgate_questions using (id)';

/** The values of the columns id, task, summary and is_active. That it is stopping has a column of its own. */
export function columnsOf(task: Task): unknown[] {
  const stored: Task = task.status === 'stopping' ? { ...task, status: 'running', message: undefined } : task;
  return [
    task.id,
    JSON.stringify({ ...stored, latestOutput: undefined }),
    JSON.stringify(summaryOf(stored)),
    isActive(task),
  ];
}

/** The column `heirs`: who can find the task's job. That may be any gateway, or only one on its gateway's machine. */
export const heirsOf = ({ handle }: Task): string =>
  !handle ? 'none' : handle.kind === 'hosts' ? 'any' : 'same folder';

/** The task as its owner left it. */
export function storedTaskOf(row: TaskRow): Task {
  const stored: Task = JSON.parse(row.task);
  if (!isActive(stored)) return stored;
  // A gateway may be killed between taking a verdict and writing it down.
  const verdict: ApprovalAnswer | undefined = row.stage === 'taken' && row.answer ? JSON.parse(row.answer) : undefined;
  return { ...stored, approval: stored.approval ?? verdict, latestOutput: row.latest_output?.toString() };
}

/** The task as it really stands. */
export function taskOf(row: TaskRow): Task {
  const stored = storedTaskOf(row);
  if (!isActive(stored)) return stored;
  const task = row.is_cancel_requested ? asStopping(stored) : stored;
  if (!row.awaited_until) return task;
  const message =
    'Its gateway has gone, so nothing newer is known. ' +
    `It waits until ${row.awaited_until.toISOString()} for a gateway that can follow it.`;
  return { ...task, message };
}
