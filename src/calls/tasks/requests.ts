import type { Audit } from '../../audit/audit.ts';
import type { Caller } from '../../catalog/context.ts';
import { bareId, isActive, isTaskId, type Task } from '../../state/task.ts';
import { endingOf, RateLimitedError } from '../audited-errors.ts';
import type { Shared } from '../shared.ts';
import type { TaskRegistry } from './registry.ts';

/** Requests about tasks that are no tool calls, and so pass no pipeline: the protocol's `tasks/*`, and the console's. */
export class TaskRequests {
  constructor(
    private readonly tasks: TaskRegistry,
    private readonly audit: Audit,
    private readonly perMinute: number,
    private readonly shared: Shared,
  ) {}

  /** Throws once the caller has made too many. They count apart from calls, which a client's polling must not use up. */
  async count({ name, via }: Caller): Promise<void> {
    const seconds = via === 'local' ? 0 : await this.shared.allowances.take(`tasks ${name}`);
    if (seconds === 0) return;
    throw new RateLimitedError(
      `Too many requests about tasks: the limit is ${this.perMinute} a minute (limits.callsPerMinute). Try again in ${seconds} s.`,
    );
  }

  /** Records who asked, and resolves once the task has stopped. `owner` is for a supervisor who stops another's task. */
  async cancel(id: string, caller: Caller, owner = caller): Promise<{ task: Task; wasActive: boolean }> {
    const line = { caller, kind: 'cancellation', task: isTaskId(bareId(id)) ? bareId(id) : undefined } as const;
    const task = await this.tasks.get(id, owner).catch((error) => {
      this.audit.record({ ...line, ...endingOf(error, new AbortController().signal) });
      throw error;
    });
    const wasActive = isActive(task);
    this.audit.record({
      ...line,
      name: task.tool,
      ...(wasActive ? { outcome: 'ok' } : { outcome: 'refused', reason: 'cannot_run' }),
    });
    return { task: await this.tasks.cancel(id, owner), wasActive };
  }
}
