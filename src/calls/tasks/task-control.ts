import { errorResult } from '../../catalog/content.ts';
import type { Job } from '../../catalog/job.ts';
import type { OwnedTask } from '../../state/owned-tasks.ts';
import type { TaskChanges, TaskStore } from '../../state/stores.ts';
import type { Task } from '../../state/task.ts';
import type { TaskControl, TaskEnd } from './tasks.ts';

const SECRET_RESULT = 'The result was a secret, so it was not stored. Call the tool again.';

/** A task that this gateway sees to its end, or leaves to the next if its job has detached. */
export class ControlledTask implements TaskControl {
  #detaching: Promise<boolean> | undefined;
  #job: Job | undefined;

  /** `unsaved` takes the ends that the store does not get: secret results, and those that meet a full disk. */
  constructor(
    private readonly owned: OwnedTask,
    private readonly store: TaskStore,
    private readonly unsaved: Map<string, Task>,
  ) {}

  get task(): Task {
    return this.owned.task;
  }

  get isDetached(): boolean {
    return this.owned.task.handle !== undefined && !this.#job?.needsGateway?.();
  }

  /** Resolves once it is settled whether a job that has begun to detach does. */
  async settled(): Promise<void> {
    await this.#detaching;
  }

  async update(changes: TaskChanges): Promise<void> {
    if (!this.owned.task.finishedAt) await this.owned.update(changes);
  }

  detach(job: Job): Promise<boolean> {
    this.#job = job;
    job.askBeforeEachBatch?.(() => this.owned.mayGoOn());
    this.#detaching ??= this.#detach(job).catch(() => false);
    return this.#detaching;
  }

  async finish({ result, exitCode, hosts, isSecret }: TaskEnd, report: (task: Task) => void): Promise<void> {
    const { owned } = this;
    if (owned.released.aborted) return;
    const { id } = owned.task;
    const ending = await owned.endingWith({ result, exitCode, hosts });
    // In memory first, since the store tells its watchers of the end at once.
    this.unsaved.set(id, { ...owned.task, ...ending });
    const stored = isSecret
      ? { ...ending, result: { ...errorResult(SECRET_RESULT), isError: result.isError } }
      : ending;
    const isSaved = await owned.finish(stored);
    const isLeft = owned.released.aborted;
    if (isLeft || (isSaved && !isSecret)) this.unsaved.delete(id);
    if (isLeft) return;
    report(owned.task);
    await this.store.markReported(id).catch(() => {});
    owned.release();
  }

  async #detach(job: Job): Promise<boolean> {
    // The job's new owner must find the record as it stands now.
    await this.owned.saved;
    const handle = await job.detach(this.owned.task);
    if (handle) await this.update({ handle });
    return handle !== undefined;
  }
}
