// A task as its row holds it.

import { errorResult } from '../../catalog/content.ts';
import type { ApprovalAnswer } from '../stores.ts';
import { isActive, summaryOf, type Task } from '../task.ts';

export interface TaskRow {
  readonly task: string;
  readonly lost_at: Date | null;
  readonly latest_output: Buffer | null;
  readonly is_cancel_requested: boolean;
  readonly stage: string | null;
  readonly answer: string | null;
}

/** Selects TaskRows. A condition follows. */
export const SELECT_TASKS = `select task, lost_at, latest_output, is_cancel_requested, stage, answer
  from sysgate_tasks left join sysgate_questions using (id)`;

/** The values of the columns id, task, summary and is_active. */
export const columnsOf = (task: Task): unknown[] => [
  task.id,
  JSON.stringify({ ...task, latestOutput: undefined, isCancelRequested: undefined }),
  JSON.stringify(summaryOf(task)),
  isActive(task),
];

/** A job on other hosts can be found from anywhere. Any other is on its gateway's machine. */
export const heirsOf = ({ handle }: Task): string =>
  !handle ? 'none' : handle.kind === 'hosts' ? 'any' : 'same folder';

const NEVER_RAN = 'The gateway stopped while the task was waiting. Call the tool again.';
const NOT_KNOWN =
  "The gateway that ran the task is gone, so the task's outcome is not known. It was not started again.";

/** The task as it really stands. A lost one reads as failed, for as long as no gateway can say better. */
export function taskOf(row: TaskRow): Task {
  const stored: Task = JSON.parse(row.task);
  if (!isActive(stored)) return stored;
  const latestOutput = row.latest_output?.toString();
  // A gateway may be killed between taking a verdict and writing it down.
  const verdict: ApprovalAnswer | undefined = row.stage === 'taken' && row.answer ? JSON.parse(row.answer) : undefined;
  const task = { ...stored, approval: stored.approval ?? verdict };
  if (!row.lost_at) return { ...task, latestOutput, isCancelRequested: row.is_cancel_requested };

  const neverRan = row.stage !== null && stored.status === 'pending' && verdict?.verdict !== 'approved';
  const reason = neverRan ? NEVER_RAN : NOT_KNOWN;
  const result = errorResult(latestOutput ? `${reason} Its last output:\n${latestOutput}` : reason);
  return { ...task, status: 'failed', message: undefined, finishedAt: row.lost_at.getTime(), result };
}
