import { formatBytes } from '../support/units.ts';
import type { Change } from './change.ts';
import type { ToolResult } from './content.ts';

/** The task that a job belongs to. */
export interface TaskName {
  readonly id: string;
  readonly caller: string;
}

/** What finds a detached job again, from any gateway. Plain data with no secret, which only its kind of host reads. */
export interface Handle {
  readonly kind: string;
  readonly [detail: string]: unknown;
}

/** How a call stands on one host. */
export interface HostOutcome {
  readonly name: string;
  /**
   * Until it ends there: `waiting` for its batch, `started`, or `stopping`.
   * `skipped`: the host was not touched. `unknown`: the command may or may not have done its work.
   */
  readonly outcome:
    | 'waiting'
    | 'started'
    | 'stopping'
    | 'ok'
    | 'error'
    | 'unreachable'
    | 'unknown'
    | 'cancelled'
    | 'skipped';
  readonly exitCode?: number;
  /** The command has started, and its host does not answer at the moment. */
  readonly isOutOfReach?: true;
}

/** Output that is stored for ReadOutput. It never throws: a full disk only ends the keeping. */
export interface KeptOutput {
  write(chunk: Buffer): void;
  close(): void;
  /** Tells the model how to read it. */
  advice(): string;
}

/** The advice for an output of which `size` bytes are kept. `stoppedBy` says why that is not all. */
export function readingAdvice(id: string, size: number, stoppedBy?: string): string {
  const reading = `call ReadOutput with id "${id}"`;
  if (!stoppedBy) return `for all of it, ${reading}`;
  if (size === 0) return `it could not be kept (${stoppedBy})`;
  return `for the first ${formatBytes(size)} (${stoppedBy}), ${reading}`;
}

export interface JobEnd {
  readonly result: ToolResult;
  readonly exitCode?: number;
  readonly hosts?: readonly HostOutcome[];
  /** The work may or may not have been done, or may even go on. Such a task never reads as cancelled. */
  readonly isUnknown?: boolean;
  /** Why a run on hosts left some of them untouched. */
  readonly stopReason?: string;
  readonly change?: Change;
}

/** The work of one call, wherever it runs. It never waits for anybody to read its output. */
export interface Job {
  /** Rejects, with a UserError, only where nothing was run. */
  readonly result: Promise<JobEnd>;
  /** The last lines of its output. */
  latest(): string;
  /** True while it waits for a turn to start. */
  isQueued?(): boolean;
  /** How it stands on each host, if it runs on others. */
  hosts?(): readonly HostOutcome[];
  /** True while a part of it would not happen without this gateway, though it has detached. */
  needsGateway?(): boolean;
  /** For a job that starts more work as it goes, as a rollout does. It must not do so once its task is another's. */
  askBeforeEachBatch?(mayGoOn: () => Promise<boolean>): void;
  /** Ends the work, however long it takes to reach it. `result` follows once it has ended. */
  stop(): void;
  /**
   * Called once, when the call has become `task`. From now on the job keeps all of its output. If it can go on without
   * this gateway, it resolves with a handle as soon as that is so. If it cannot, or ends first, it resolves with nothing.
   */
  detach(task: TaskName): Promise<Handle | undefined>;
  /** Called once its task's result is stored, so that what was kept of it elsewhere can go. */
  release?(): void;
}
