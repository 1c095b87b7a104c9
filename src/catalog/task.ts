import type { Activity, KeptOutput } from './activity.ts';
import type { ToolResult } from './content.ts';
import type { Caller } from './context.ts';
import type { Arguments } from './parameter.ts';

export type TaskStatus = 'pending' | 'running' | 'completed' | 'failed' | 'cancelled';

/** Times are milliseconds since 1970. */
export interface Task {
  readonly id: string;
  readonly tool: string;
  readonly caller: string;
  /** With secrets masked. */
  readonly arguments: Arguments;
  readonly status: TaskStatus;
  /** What a pending task waits for. */
  readonly message?: string;
  readonly createdAt: number;
  readonly finishedAt?: number;
  readonly exitCode?: number;
  /** Present once the task has finished, in whatever way. */
  readonly result?: ToolResult;
  readonly latestOutput?: string;
}

export const isActive = ({ status }: Pick<Task, 'status'>): boolean => status === 'pending' || status === 'running';

export const taskUri = (id: string): string => `sysgate://tasks/${id}`;

/** The task registry. A task exists only for its caller; for any other, and for an unknown ID, NotFoundError. */
export interface Tasks {
  /** How long a finished task is kept, unless it is evicted first. */
  readonly retentionSeconds: number;
  /** Makes a task of a call under way, or throws a UserError that says why not. */
  adopt(activity: Activity): Promise<void>;
  /** A place for output that is too long for the model, or nothing where none can be kept. */
  keepOutput(id: string, caller: Caller): KeptOutput | undefined;
  /** Oldest first. */
  list(caller: Caller): Task[];
  /** Takes an ID or a task's URI. */
  get(id: string, caller: Caller): Task;
  /** Resolves when the task has finished or `signal` aborts, with the task as it is then. */
  wait(id: string, caller: Caller, signal: AbortSignal): Promise<Task>;
  /** Resolves once the task has stopped. A finished task is returned as it is. */
  cancel(id: string, caller: Caller): Promise<Task>;
}
