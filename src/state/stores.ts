// What sysgate keeps between calls. Each kind of store passes the tests in test/state/contract.ts.
import type { ApprovalStore } from '../calls/approvals/store.ts';
import type { KeptOutput } from '../catalog/job.ts';
import type { SessionStore } from '../catalog/sessions.ts';
import type { Limits } from '../config/limits.ts';
import type { ReadRange } from '../support/read-range.ts';
import type { Task, TaskSummary } from './task.ts';

export type * from '../calls/approvals/store.ts';

export type TaskChanges = Partial<
  Pick<Task, 'status' | 'message' | 'approval' | 'handle' | 'exitCode' | 'hosts' | 'result' | 'finishedAt'>
>;

/** Another gateway took this one for gone, and has the task now. */
export class TakenOver extends Error {}

/**
 * An active task has one owner, the only one who may change it: at first, whoever admitted it. The store knows whether
 * that owner is alive. If it is not, and the task has no handle to find its job by, the task reads as failed.
 */
export interface TaskStore {
  /** Adds a task. No other is added meanwhile, by any gateway. `makeRoom` names the tasks to remove for it, or throws. */
  admit(task: Task, makeRoom: (tasks: readonly TaskSummary[]) => readonly string[]): Promise<void>;
  get(id: string): Promise<Task | undefined>;
  /** Every caller's, oldest first. */
  list(): Promise<TaskSummary[]>;
  /** Has no effect on a task that has ended or has another owner. Rejects if the change cannot be saved, or with TakenOver. */
  update(id: string, changes: TaskChanges): Promise<void>;
  /**
   * Whether this gateway has had the task for as long as it has run. Waits while that cannot be known.
   * Absent where a task is never taken from a gateway that is alive.
   */
  isStillOwn?(id: string): Promise<boolean>;
  setLatestOutput(id: string, text: string): Promise<void>;
  /** Asks the owner to stop the task. */
  requestCancel(id: string): Promise<void>;
  /** Calls `onChange` whenever the task may have changed, until the returned function is called. */
  watch(id: string, onChange: () => void): () => void;
  remove(id: string): Promise<void>;
  /** Notes that the task's end is in the audit trail. Until then, a gateway that stops leaves it to `takeOver`. */
  markReported(id: string): Promise<void>;
  /** The tasks that gateways left unreported, each given to one asker only. The asker owns those that have a handle. */
  takeOver(): Promise<Task[]>;
}

/** The whole output of tasks, and of calls whose result was cut. */
export interface OutputStore {
  /** Appends to what is there, or to its first `after` bytes. Gives nothing if this store keeps no output. */
  write(id: string, caller: string, after?: number): KeptOutput | undefined;
  /** Gives nothing unless `caller` has output under this ID. */
  read(id: string, caller: string): Promise<ReadRange | undefined>;
  /** Removes the oldest output until the rest fits the limits. A task's stays for as long as the task does. */
  prune(): Promise<void>;
}

export interface Stores {
  readonly tasks: TaskStore;
  readonly output: OutputStore;
  readonly approvals: ApprovalStore;
  /** Present where several gateways must know the console's sign-ins. */
  readonly sessions?: SessionStore;
  /** Leaves this gateway's unreported tasks to the next. */
  close(): Promise<void>;
}

export type OutputLimits = Pick<Limits, 'maxKeptOutputBytes' | 'maxKeptTotalBytes' | 'retentionSeconds'>;
