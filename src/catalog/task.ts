import type { ToolResult } from './content.ts';
import type { Caller } from './context.ts';
import type { Arguments } from './parameter.ts';

type TaskStatus = 'pending' | 'running' | 'completed' | 'failed' | 'cancelled';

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

const TASK_URI = /^(sysgate|simple-mcp):\/\/tasks\//;

export const isTaskUri = (uri: string): boolean => TASK_URI.test(uri);

/** A caller may name a task by its ID or by its URI. */
export const bareId = (text: string): string => text.trim().replace(TASK_URI, '');

/** Output on disk, for ReadOutput. It never throws: a full disk only ends the keeping. */
export interface KeptOutput {
  write(chunk: Buffer): void;
  close(): void;
  /** Tells the model how to read it. */
  advice(): string;
}

/** Starts `argv` to carry on a call's work, which from then on needs no gateway. `send` gives it the task too. */
export type MoveWork = (argv: readonly string[]) => { pid: number; send(task: object): Promise<void> } | undefined;

export interface AdoptedCall extends Pick<Task, 'id' | 'tool' | 'arguments' | 'createdAt'> {
  readonly caller: Caller;
  /** How many tasks of this tool may be active. */
  readonly concurrency?: number;
  latestOutput(): string;
  abort(): void;
}

/** What a call tells its task. */
export interface TaskControl {
  /** Pending for this reason, or running again. */
  setPending(reason: string | undefined): void;
  /** Gives nothing where the work has to stay in this process. */
  move(work: MoveWork): { sent: Promise<void>; finished: Promise<Task | undefined> } | undefined;
  /** A secret result is held in memory only. */
  finish(result: ToolResult, details: { exitCode?: number; secret?: boolean }): void;
}

/** The task registry. A task exists only for its caller; for any other, and for an unknown ID, NotFoundError. */
export interface Tasks {
  /** How long a finished task is kept, unless it is evicted first. */
  readonly retentionSeconds: number;
  /** Makes a task of a call under way, or throws a UserError that says why not. */
  adopt(call: AdoptedCall): Promise<TaskControl>;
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
