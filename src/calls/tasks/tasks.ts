// The task registry, as calls and transports see it.
import type { Caller } from '../../catalog/context.ts';
import type { Job, JobEnd, KeptOutput } from '../../catalog/job.ts';
import type { Task, TaskSummary } from '../../state/task.ts';

/** What a task's owner needs of the work. */
export type Work = Pick<Job, 'latest' | 'stop' | 'release'>;

export interface TaskEnd extends JobEnd {
  /** A secret result is held in memory only. */
  readonly isSecret?: boolean;
}

/** What a call tells its task. None of these rejects: where a change cannot be saved, the work still goes on. */
export interface TaskControl {
  update(changes: Pick<Task, 'status' | 'message' | 'approval'>): Promise<void>;
  /** Lets the job go on without this gateway, and resolves with whether it does. */
  detach(job: Job): Promise<boolean>;
  /** Saves the end, and calls `report` with it, unless the task has been left to the next gateway. */
  finish(end: TaskEnd, report: (task: Task) => void): Promise<void>;
}

/** A task exists only for its caller. For any other, and for an unknown ID, these reject with NotFoundError. */
export interface Tasks {
  /** How long a finished task is kept, unless it is evicted first. */
  readonly retentionSeconds: number;
  /** Stores a task for a call under way, or throws a UserError that says why not. `concurrency` bounds its tool's tasks. */
  adopt(task: Task, work: Work, concurrency?: number): Promise<TaskControl>;
  /** A place for output that is too long for the model, or nothing where none can be kept. */
  keepOutput(id: string, caller: Caller): KeptOutput | undefined;
  /** Oldest first. */
  list(caller: Caller): Promise<TaskSummary[]>;
  /** Takes an ID or a task's URI. */
  get(id: string, caller: Caller): Promise<Task>;
  /** Resolves when the task has finished or `signal` aborts, with the task as it is then. */
  wait(id: string, caller: Caller, signal: AbortSignal): Promise<Task>;
  /** Resolves once the task has stopped. A finished task is returned as it is. */
  cancel(id: string, caller: Caller): Promise<Task>;
}
