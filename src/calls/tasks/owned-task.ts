import { errorResult } from '../../catalog/content.ts';
import type { Job, JobEnd } from '../../catalog/job.ts';
import { TakenOver, type TaskChanges, type TaskStore } from '../../state/stores.ts';
import { asStopping, isActive, type Task } from '../../state/task.ts';
import { watchUntil } from '../../state/watching.ts';

const PUBLISH_MS = 200;

const SECRET_RESULT = 'The result was a secret, so it was not stored. Call the tool again.';

/**
 * ```
 * working ──► stopping ──► saving ──► saved      Each state but `saved` can also lead to `left`.
 *    └───────────────────────▲
 * ```
 * - `stopping`: it was cancelled, and its work has not ended yet.
 * - `saving`: its work has ended, and the end is on its way to the store.
 * - `saved`: the store has the end, or cannot take it.
 * - `left`: the task is now another gateway's.
 */
type OwnerState = 'working' | 'stopping' | 'saving' | 'saved' | 'left';

export interface TaskEnd extends JobEnd {
  /** A secret result is held in memory only. */
  readonly isSecret?: boolean;
}

/** What an owner needs of a job. */
type FollowedJob = Pick<Job, 'latest' | 'stop'> & Partial<Job>;

/** One timer serves all tasks, so that many idle ones wake the process no more often than one. */
const publishers = new Set<() => void>();
let publishTimer: NodeJS.Timeout | undefined;

function publishUntil(signal: AbortSignal, publish: () => void): void {
  publishers.add(publish);
  publishTimer ??= setInterval(() => {
    for (const publisher of publishers) publisher();
  }, PUBLISH_MS);
  signal.addEventListener('abort', () => {
    publishers.delete(publish);
    if (publishers.size > 0) return;
    clearInterval(publishTimer);
    publishTimer = undefined;
  });
}

/**
 * A task in the one process that may write it. The owner publishes the job's progress, obeys a cancellation, and saves
 * the end. Nothing here rejects: where a change cannot be saved, the work still goes on.
 */
export class OwnedTask {
  #state: OwnerState = 'working';
  #task: Task;
  #job: FollowedJob | undefined;
  #published = '';
  #interruption: string | undefined;
  #isEndStored = false;
  #detaching: Promise<boolean> | undefined;
  #saving = Promise.resolve(true);
  readonly #workOver = new AbortController();

  /** `stopWork` ends whatever the task does besides its job, such as waiting for a person. */
  constructor(
    private readonly store: TaskStore,
    task: Task,
    private readonly stopWork = () => {},
  ) {
    this.#task = task;
    if (task.status === 'stopping') this.#state = 'stopping';
    publishUntil(this.workOver, () => this.#publish());
    void watchUntil(store, task.id, this.workOver, () => this.#obeyStore());
  }

  get state(): OwnerState {
    return this.#state;
  }

  /** With the changes made here, saved or not. */
  get task(): Task {
    if (!isActive(this.#task)) return this.#task;
    const task = { ...this.#task, latestOutput: this.#latest() };
    return this.#state === 'stopping' ? asStopping(task) : task;
  }

  /** Aborts when the work has ended, or the task has been left. */
  get workOver(): AbortSignal {
    return this.#workOver.signal;
  }

  /** Resolves once the changes so far have been saved, or could not be. */
  get saved(): Promise<unknown> {
    return this.#saving;
  }

  /** Resolves once it is settled whether a job that has begun to detach does. */
  get detached(): Promise<unknown> {
    return Promise.resolve(this.#detaching);
  }

  /** Whether some of its work would end with this process. */
  get needsOwner(): boolean {
    return this.#task.handle === undefined || this.#job?.needsGateway?.() === true;
  }

  /** False for a secret result, and for an end that met a full disk. */
  get isEndStored(): boolean {
    return this.#isEndStored;
  }

  async update(changes: TaskChanges): Promise<void> {
    const isNews = Object.entries(changes).some(([key, value]) => this.#task[key as keyof Task] !== value);
    if (isNews && !this.workOver.aborted) this.#save(changes);
    await this.#saving;
  }

  /** Makes `job` the task's work. It is stopped at once if the task was cancelled before. */
  follow(job: FollowedJob): void {
    this.#job = job;
    job.askBeforeEachBatch?.(() => this.#mayGoOn());
    if (this.#state === 'stopping') job.stop();
  }

  /** Follows `job`, lets it go on without this process, and resolves with whether it does. */
  detach(job: Job): Promise<boolean> {
    this.follow(job);
    this.#detaching ??= this.#detach(job).catch(() => false);
    return this.#detaching;
  }

  cancel(): void {
    if (this.#state !== 'working') return;
    this.#state = 'stopping';
    this.#stop();
  }

  /** Stops the work, which then reads as failed for this reason. */
  interrupt(reason: string): void {
    this.#interruption = reason;
    this.#stop();
  }

  /** Saves the end, unless the task has been left. */
  async finish(end: TaskEnd): Promise<void> {
    // A cancellation may have reached the job by another way, as it reaches a keeper.
    if (end.result.isError && this.#state === 'working') await this.#obeyStore();
    if (this.workOver.aborted) return;
    const ending = this.#endingWith(end);
    const placeholder = { ...errorResult(SECRET_RESULT), isError: end.result.isError };
    this.#save(ending, end.isSecret ? { ...ending, result: placeholder } : ending);
    this.#state = 'saving';
    this.#workOver.abort();
    this.#saving = this.#saving.then((isSaved) => {
      if (this.#state === 'left') return false;
      this.#state = 'saved';
      this.#isEndStored = isSaved && !end.isSecret;
      // Until now, the task's next owner might have needed what the job has kept.
      if (isSaved) this.#job?.release?.();
      return isSaved;
    });
    await this.#saving;
  }

  /** Writes nothing more. The job is not stopped. */
  leave(): void {
    if (this.#state !== 'saved') this.#state = 'left';
    this.#workOver.abort();
  }

  #latest(): string {
    return this.#job?.latest() || (this.#task.latestOutput ?? '');
  }

  #stop(): void {
    this.stopWork();
    this.#job?.stop();
  }

  /** Changes reach the store in the order given. */
  #save(changes: TaskChanges, stored = changes): void {
    this.#task = { ...this.#task, ...changes };
    this.#saving = this.#saving.then(async () => {
      try {
        await this.store.update(this.#task.id, stored);
        return true;
      } catch (error) {
        if (error instanceof TakenOver) this.leave();
        return false;
      }
    });
  }

  #endingWith({ result, exitCode, hosts, stopReason, isUnknown, change }: JobEnd): TaskChanges {
    const wasCancelled = this.#state === 'stopping' && !isUnknown;
    const status = !result.isError ? 'completed' : wasCancelled ? 'cancelled' : 'failed';
    const interruption = status === 'failed' && this.#interruption;
    return {
      ...{ status, exitCode, hosts, stopReason },
      ...(change && { change }),
      result: interruption ? errorResult([interruption, this.#latest()].join('\n').trimEnd()) : result,
      wasInterrupted: interruption ? true : undefined,
      isUnknown: isUnknown || undefined,
      message: undefined,
      finishedAt: this.store.now(),
    };
  }

  async #detach(job: Job): Promise<boolean> {
    // The job's new owner must find the record as it stands now.
    await this.#saving;
    const handle = await job.detach(this.#task);
    if (handle) await this.update({ handle });
    return handle !== undefined;
  }

  /** Whether this process may start more of the task's work. In doubt, it may not. */
  async #mayGoOn(): Promise<boolean> {
    const isStillOwn = await this.store.isStillOwn?.(this.#task.id).catch(() => false);
    return isStillOwn !== false && this.#state !== 'left';
  }

  #publish(): void {
    const hosts = this.#job?.hosts?.();
    if (hosts && JSON.stringify(hosts) !== JSON.stringify(this.#task.hosts)) this.#save({ hosts });
    const latest = this.#job?.latest() ?? '';
    if (latest === this.#published) return;
    this.#published = latest;
    this.store.setLatestOutput(this.#task.id, latest).catch(() => {});
  }

  async #obeyStore(): Promise<undefined> {
    const stored = await this.store.get(this.#task.id).catch(() => this.#task);
    const isCancelled = stored?.status === 'stopping' || stored?.status === 'cancelled';
    // Its caller has been told that it never ran, so it must not start now.
    const wasGivenUp = stored?.status === 'failed' && this.#task.status === 'pending';
    // Nobody could stop a task whose record has been removed, so that ends it too.
    if (isCancelled || wasGivenUp || !stored) this.cancel();
  }
}
