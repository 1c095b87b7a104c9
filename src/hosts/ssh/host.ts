import type { Handle, Job, KeptOutput, TaskName } from '../../catalog/job.ts';
import type { Runner } from '../../process/command.ts';
import { PATH_ON_HOSTS } from '../../process/environment.ts';
import type { Host, JobRequest, PathFacts } from '../host.ts';
import { SshJob, type SshRequest, type TaskLimits } from './job.ts';
import { KeptJob, type SshHandle } from './kept-job.ts';
import type { Machine } from './machine.ts';

/** Opens a task's kept output, cut back to its first `after` bytes. */
export type KeepOutput = (task: TaskName, after: number) => KeptOutput | undefined;

/** Another machine, reached with the system's ssh. */
export class SshHost implements Host {
  constructor(
    readonly machine: Machine,
    private readonly limits: TaskLimits,
    private readonly keepOutput: KeepOutput,
  ) {}

  start({ command, format, call }: JobRequest): Job {
    return this.startPrepared({ prepare: async () => ({ command }), format, keepOutput: () => call.keepOutput() });
  }

  startPrepared(request: SshRequest): SshJob {
    return new SshJob(this.machine, request, this.limits);
  }

  attach(handle: Handle, task: TaskName): Job {
    return new KeptJob(this.machine, handle as SshHandle, (after) => this.keepOutput(task, after));
  }

  runnerFor(): Runner {
    return this.machine;
  }

  inspect(path: string, signal = this.machine.pool.closing): Promise<PathFacts | undefined> {
    return this.machine.inspect(path, signal);
  }

  async has(program: string, searchPath = PATH_ON_HOSTS): Promise<boolean> {
    return (await this.machine.missing([program], searchPath, this.machine.pool.closing)).length === 0;
  }
}
