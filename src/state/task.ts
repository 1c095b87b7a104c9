// A task as it is stored.
import type { Change } from '../catalog/change.ts';
import { type ToolResult, textOf } from '../catalog/content.ts';
import type { Handle, HostOutcome } from '../catalog/job.ts';
import type { Arguments } from '../catalog/parameter.ts';
import { boundText } from '../support/bounded-output.ts';

/** `pending`: it waits for a person. `stopping`: it was cancelled, and has not ended yet. The last three are final. */
type TaskStatus = 'pending' | 'running' | 'stopping' | 'completed' | 'failed' | 'cancelled';

/** What became of a request for a person's approval. */
export interface ApprovalRecord {
  readonly verdict: string;
  readonly channel?: string;
  /** Who answered, where the channel can tell. */
  readonly approver?: string;
  /** The approver's own words. */
  readonly reason?: string;
  /** When it was answered, was withdrawn or expired, in UTC. */
  readonly time?: string;
  /** The hosts that the request was for. */
  readonly hosts?: readonly string[];
}

/** What a list shows of a task. Times are milliseconds since 1970. */
export interface TaskSummary {
  readonly id: string;
  readonly tool: string;
  /** Empty for a task whose record cannot be read. */
  readonly caller: string;
  readonly status: TaskStatus;
  /** What an active task waits for. */
  readonly message?: string;
  /** The start of a failed task's result. */
  readonly failure?: string;
  readonly createdAt: number;
  readonly finishedAt?: number;
}

export interface StoredSummary extends TaskSummary {
  readonly recordBytes: number;
}

export interface Task extends Omit<TaskSummary, 'failure'> {
  /** With secrets masked and long values cut. */
  readonly arguments: Arguments;
  /** For the audit line of its end, which another gateway may write. Absent where no audit is kept. */
  readonly command?: string;
  readonly profile?: string;
  /** Whether the call may change something, for that line too. */
  readonly changes?: boolean;
  /** The caller's roles when the call was made. */
  readonly roles?: readonly string[];
  readonly approval?: ApprovalRecord;
  /** Present once its job goes on without a gateway. */
  readonly handle?: Handle;
  readonly exitCode?: number;
  readonly hosts?: readonly HostOutcome[];
  readonly stopReason?: string;
  readonly change?: Change;
  /** It failed because the process that owned it stopped. */
  readonly wasInterrupted?: boolean;
  /** It failed with no word on whether its work was done. */
  readonly isUnknown?: boolean;
  /** Present once the task has finished, in whatever way. */
  readonly result?: ToolResult;
  readonly latestOutput?: string;
}

export const isActive = ({ status }: Pick<Task, 'status'>): boolean =>
  status === 'pending' || status === 'running' || status === 'stopping';

const STOPPING = 'It was cancelled, but may still be at work. The request to stop is delivered as soon as it can be.';

/** How an active task reads once it has been asked to stop. */
export const asStopping = <Active extends TaskSummary>(task: Active): Active => ({
  ...task,
  status: 'stopping',
  message: STOPPING,
});

export const isTaskId = (text: string): boolean => /^[0-9a-f]{12}$/.test(text);

export const taskUri = (id: string): string => `sysgate://tasks/${id}`;

const TASK_URI = /^(sysgate|simple-mcp):\/\/tasks\//;

export const isTaskUri = (uri: string): boolean => TASK_URI.test(uri);

/** A caller may name a task by its ID or by its URI. */
export const bareId = (text: string): string => text.trim().replace(TASK_URI, '');

const MAX_FAILURE_BYTES = 500;

export function summaryOf({ id, tool, caller, status, message, result, createdAt, finishedAt }: Task): TaskSummary {
  const failure = status === 'failed' ? boundText(textOf(result), MAX_FAILURE_BYTES) : undefined;
  return { id, tool, caller, status, message, failure, createdAt, finishedAt };
}

export const oldestFirst = (a: { createdAt: number }, b: { createdAt: number }): number => a.createdAt - b.createdAt;
