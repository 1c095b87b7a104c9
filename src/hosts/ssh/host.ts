import type { Handle, TaskName } from '../../catalog/job.ts';
import type { ResultFormat } from '../../output/format.ts';
import type { Command, Runner } from '../../process/command.ts';
import type { Execution, Host, PathFacts, Reader, StartOptions } from '../host.ts';
import { SshExecution, type TaskLimits, unsentHandle } from './execution.ts';
import { Follower, type SshHandle } from './follow.ts';
import type { Machine } from './machine.ts';

/** Another machine, reached with the system's ssh. */
export class SshHost implements Host {
  constructor(
    readonly machine: Machine,
    private readonly limits: TaskLimits,
  ) {}

  start(command: Command, options: StartOptions): Execution {
    return new SshExecution(this.machine, command, options, this.limits);
  }

  attach(handle: Handle, _task: TaskName, reader: Reader): Execution {
    const { timeoutSeconds } = handle.format as ResultFormat;
    return new Follower(this.machine, handle as SshHandle, reader, timeoutSeconds);
  }

  handleFor(id: string): Handle {
    return unsentHandle(this.machine, id, this.limits);
  }

  runnerFor(): Runner {
    return this.machine;
  }

  inspect(path: string, signal = this.machine.pool.closing): Promise<PathFacts | undefined> {
    return this.machine.inspect(path, signal);
  }
}
