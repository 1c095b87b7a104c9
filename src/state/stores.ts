// What sysgate keeps between calls. Each kind of store passes the tests in test/state/contract.ts.

import type { Handle, KeptOutput } from '../catalog/job.ts';
import type { Limits } from '../config/limits.ts';
import type { ReadRange } from '../support/read-range.ts';
import type { ApprovalStore } from './approvals.ts';
import type { StoredSummary, Task, TaskSummary } from './task.ts';

export type TaskChanges = Partial<
  Pick<
    Task,
    | 'status'
    | 'message'
    | 'approval'
    | 'handle'
    | 'exitCode'
    | 'hosts'
    | 'stopReason'
    | 'change'
    | 'wasInterrupted'
    | 'isUnknown'
    | 'result'
    | 'finishedAt'
  >
>;

/** Another gateway took this one for gone, and has the task now. */
export class TakenOver extends Error {}

/** Throws if another task does not fit beside the active ones. */
export type RoomCheck = (active: readonly TaskSummary[]) => void;

/**
 * An active task has one owner, the only one who may change it: at first, whoever admitted it. The store knows whether
 * that owner is alive. If nobody can find the task's job any more, the task reads as failed. A final state never changes.
 */
export interface TaskStore {
  /** In milliseconds since 1970, by the one clock of all gateways that share the store. */
  now(): number;
  /** Adds a task, unless `requireRoom` throws. No other is added meanwhile, by any gateway. */
  admit(task: Task, requireRoom: RoomCheck): Promise<void>;
  get(id: string): Promise<Task | undefined>;
  /** Every caller's, oldest first. */
  list(): Promise<StoredSummary[]>;
  /** Has no effect on a task that has ended or has another owner. Rejects if the change cannot be saved, or with TakenOver. */
  update(id: string, changes: TaskChanges): Promise<void>;
  /**
   * Whether this gateway has had the task for as long as it has run. Waits while that cannot be known.
   * Absent where a task is never taken from a gateway that is alive.
   */
  isStillOwn?(id: string): Promise<boolean>;
  setLatestOutput(id: string, text: string): Promise<void>;
  /** Asks the owner, or the next one, to stop the task. Until it has ended, it reads as stopping. */
  requestCancel(id: string): Promise<void>;
  /** Calls `onChange` whenever the task may have changed, until the returned function is called. */
  watch(id: string, onChange: () => void): () => void;
  remove(id: string): Promise<void>;
  /** Notes that the task's end is in the audit trail. Until then, a gateway that stops leaves it to `takeOver`. */
  markReported(id: string): Promise<void>;
  /**
   * The tasks that gateways left unreported, each given to one asker only. The asker owns those that have a handle.
   * Where gateways may differ in their config, one that fails `canAttach` is left to another for a while.
   */
  takeOver(canAttach: (handle: Handle) => boolean): Promise<Task[]>;
}

/** The whole output of tasks, and of calls whose result was cut. */
export interface OutputStore {
  /** Appends to what is there, or to its first `after` bytes. Gives nothing if this store keeps no output. */
  write(id: string, caller: string, after?: number): KeptOutput | undefined;
  /** Gives nothing unless `caller` has output under this ID. */
  read(id: string, caller: string): Promise<ReadRange | undefined>;
  /** Removes output until the rest fits the limits. From now on, `takenBytes` of the total count as used by results. */
  prune(takenBytes?: number): Promise<void>;
}

export interface Stores {
  /** Where gateways share the stores and may differ in their limits, those that hold for all. */
  sharedLimits?(): Promise<OutputLimits>;
  readonly tasks: TaskStore;
  readonly output: OutputStore;
  readonly approvals: ApprovalStore;
  /** Leaves this gateway's unreported tasks to the next. */
  close(): Promise<void>;
}

export type OutputLimits = Pick<Limits, 'maxKeptOutputBytes' | 'maxKeptTotalBytes' | 'retentionSeconds'>;
