// What the owner of a task does, be it a gateway or a keeper: it publishes the latest output, obeys a cancellation,
// and records the end.

import type { Work } from '../calls/tasks/tasks.ts';
import { errorResult } from '../catalog/content.ts';
import type { JobEnd } from '../catalog/job.ts';
import { watchUntil } from './changes.ts';
import { TakenOver, type TaskChanges, type TaskStore } from './stores.ts';
import type { Task } from './task.ts';

const PUBLISH_MS = 200;

export class OwnedTask {
  readonly #released = new AbortController();
  #saving = Promise.resolve(true);
  #published = '';
  #interruption: string | undefined;
  #task: Task;

  constructor(
    private readonly store: TaskStore,
    task: Task,
    private readonly work: Work,
  ) {
    this.#task = task;
    const stopIfAsked = async () => ((await this.#isToStop()) ? { stopped: work.stop() } : undefined);
    void watchUntil(store, task.id, this.#released.signal, stopIfAsked);
  }

  /** With the changes made here, saved or not. */
  get task(): Task {
    return this.#task;
  }

  /** Aborts when the task has left this process's care. */
  get released(): AbortSignal {
    return this.#released.signal;
  }

  /** Resolves once the changes so far have been saved, or could not be. */
  get saved(): Promise<boolean> {
    return this.#saving;
  }

  /** Saves changes in the order given, and resolves with whether these could be saved. */
  update(changes: TaskChanges): Promise<boolean> {
    const isNews = Object.entries(changes).some(([key, value]) => this.#task[key as keyof Task] !== value);
    if (!isNews) return this.#saving;
    this.#task = { ...this.#task, ...changes };
    const save = () => this.store.update(this.#task.id, changes).then(() => true);
    this.#saving = this.#saving.then(save).catch((error) => {
      if (error instanceof TakenOver) this.release();
      return false;
    });
    return this.#saving;
  }

  /** Whether this process may start more of the task's work. In doubt, it may not. */
  async mayGoOn(): Promise<boolean> {
    const isStillOwn = await this.store.isStillOwn?.(this.#task.id).catch(() => false);
    return isStillOwn !== false && !this.released.aborted;
  }

  /** Stops the work, which then reads as failed for this reason. */
  interrupt(reason: string): void {
    this.#interruption = reason;
    this.work.stop();
  }

  /** The changes that record this end. */
  async endingWith({ result, exitCode, hosts }: JobEnd): Promise<TaskChanges> {
    const status = !result.isError ? 'completed' : (await this.#isToStop()) ? 'cancelled' : 'failed';
    const interruption = status === 'failed' && this.#interruption;
    const ending = interruption ? errorResult([interruption, this.work.latest()].join('\n').trimEnd()) : result;
    return { status, result: ending, exitCode, hosts, message: undefined, finishedAt: Date.now() };
  }

  /** Whether the end could be saved. */
  async finish(ending: TaskChanges): Promise<boolean> {
    const isSaved = await this.update(ending);
    // The task's next owner may still need what the job has kept.
    if (isSaved && !this.released.aborted) this.work.release?.();
    return isSaved;
  }

  release(): void {
    this.#released.abort();
  }

  publish(): void {
    const latest = this.work.latest();
    if (latest === this.#published) return;
    this.#published = latest;
    // On a full disk the work goes on without it.
    this.store.setLatestOutput(this.#task.id, latest).catch(() => {});
  }

  /** Nobody could stop a task whose record has been removed, so that ends it too. */
  async #isToStop(): Promise<boolean> {
    const stored = await this.store.get(this.#task.id).catch(() => this.#task);
    return !stored || stored.isCancelRequested === true || stored.status === 'cancelled';
  }
}

/** The tasks in this process's care. One timer serves them all. */
export class OwnedTasks {
  readonly #owned = new Map<string, OwnedTask>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly store: TaskStore) {}

  get all(): OwnedTask[] {
    return [...this.#owned.values()];
  }

  get(id: string): OwnedTask | undefined {
    return this.#owned.get(id);
  }

  add(task: Task, work: Work): OwnedTask {
    const owned = new OwnedTask(this.store, task, work);
    this.#owned.set(task.id, owned);
    owned.released.addEventListener('abort', () => this.#forget(task.id));
    this.#timer ??= setInterval(() => this.#publish(), PUBLISH_MS);
    return owned;
  }

  #publish(): void {
    for (const owned of this.#owned.values()) owned.publish();
  }

  #forget(id: string): void {
    this.#owned.delete(id);
    if (this.#owned.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
