import type { ToolResult } from '../catalog/content.ts';
import type { Handle, HostOutcome, Task } from './tasks/task.ts';

export interface JobEnd {
  readonly result: ToolResult;
  readonly exitCode?: number;
  readonly hosts?: readonly HostOutcome[];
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
  /** Ends the work. `result` still follows. */
  stop(): void;
  /**
   * Called once, when the call has become `task`. From now on the job keeps all of its output. If it can go on without
   * this gateway, it resolves with a handle as soon as that is so. If it cannot, or ends first, it resolves with nothing.
   */
  detach(task: Task): Promise<Handle | undefined>;
  /** Called once its task's result is stored, so that what was kept of it elsewhere can go. */
  release?(): void;
}
