import type { Caller } from '../catalog/context.ts';
import type { Handle, Job, TaskName } from '../catalog/job.ts';
import type { ToolCall } from '../catalog/tool.ts';
import type { ResultFormat } from '../output/format.ts';
import type { Command, Runner } from '../process/command.ts';

/** A command whose output is a call's result. */
export interface JobRequest {
  readonly command: Command;
  readonly format: ResultFormat;
  readonly caller: Caller;
  readonly call: Pick<ToolCall, 'id' | 'isTask' | 'isClientsTask' | 'keepOutput'>;
}

export interface PathFacts {
  /** With every link followed. The end of the path need not exist. */
  readonly realPath: string;
  /** Absent if nothing is there. */
  readonly kind?: 'file' | 'directory';
}

/** A place where commands run. Each kind passes the tests in test/hosts/contract.ts. */
export interface Host {
  start(request: JobRequest): Job;
  /** Finds the job that gave `handle` when it detached, perhaps from another gateway. It starts nothing. */
  attach(handle: Handle, task: TaskName): Job;
  /** For a driver that reads a command's output itself. Its commands count towards `caller`'s share of the turns. */
  runnerFor(caller: Caller): Runner;
  /** What is at an absolute path there. Gives nothing where the path cannot be followed. */
  inspect(path: string): Promise<PathFacts | undefined>;
  has(program: string, searchPath?: string): Promise<boolean>;
}
