import { shown } from '../../catalog/arguments.ts';
import { errorResult } from '../../catalog/content.ts';
import type { Caller } from '../../catalog/context.ts';
import type { Handle, Job, JobEnd, KeptOutput } from '../../catalog/job.ts';
import type { Limits } from '../../config/limits.ts';
import type { Stores } from '../../state/stores.ts';
import { bareId, isActive, type Task, type TaskSummary } from '../../state/task.ts';
import { untilFinished } from '../../state/watching.ts';
import { messageOf, NotFoundError, UserError } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import { becomes, inTime, untilAborted } from '../../support/waiting.ts';
import { listed, requireRoom } from './admission.ts';
import { OwnedTask, type TaskEnd } from './owned-task.ts';
import { Retention } from './retention.ts';

const DETACH_WAIT_MS = 1000;
const SAVE_WAIT_MS = 5000;
const STOP_WAIT_MS = 5000;
/** How long a request about one of this gateway's own tasks waits for the store. */
const STORE_WAIT_MS = 2000;
const TAKE_OVER_MS = 1000;

interface RegistryOptions {
  readonly stores: Stores;
  readonly maxAsyncTasks: number;
  readonly limits: Limits;
  readonly log: Log;
  /** Finds the jobs of tasks that other gateways have left. */
  readonly jobs: {
    canAttach(handle: Handle): boolean;
    attach(handle: Handle, task: Task): Promise<Job>;
  };
  /** Writes the end of such a task to the audit trail. */
  report(task: Task): void;
}

const notKnown = (error: unknown): JobEnd => ({
  result: errorResult(`The task's outcome is not known, and it was not started again. ${messageOf(error)}`),
  isUnknown: true,
});

/**
 * All tasks in the stores, of which this gateway owns some. A task exists only for its caller: for any other, and for an
 * unknown ID, a method rejects with NotFoundError. An ID may be given as the task's URI.
 */
export class TaskRegistry {
  readonly stores: Stores;
  readonly #owned = new Map<string, OwnedTask>();
  /** The latest ends that the store does not have: secret results, and those that met a full disk. */
  readonly #unstored = new Map<string, Task>();
  readonly #retention: Retention;
  readonly #closing = new AbortController();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly options: RegistryOptions) {
    this.stores = options.stores;
    this.#retention = new Retention(options);
  }

  get retentionSeconds(): number {
    return this.options.limits.retentionSeconds;
  }

  /** By the clock that gives tasks their times. */
  now(): number {
    return this.stores.tasks.now();
  }

  /** From now on, takes over the tasks that other gateways leave, and removes old ones. */
  async start(): Promise<void> {
    const { log } = this.options;
    const takeOver = () =>
      this.#takeOver().catch((error) => log.warn({ cause: messageOf(error) }, 'Cannot take over stored tasks'));
    await takeOver();
    this.#timer = setInterval(takeOver, TAKE_OVER_MS).unref();
    await this.#retention.start();
  }

  /** Tasks that have detached go on. The rest are stopped, and read as failed. */
  async close(): Promise<void> {
    this.#closing.abort();
    clearInterval(this.#timer);
    await inTime(DETACH_WAIT_MS, Promise.all([...this.#owned.values()].map((owned) => owned.detached)));
    for (const owned of this.#owned.values()) {
      if (owned.workOver.aborted) continue;
      if (owned.task.handle) owned.leave();
      else owned.interrupt('The gateway stopped before the task finished.');
    }
    await becomes(async () => [...this.#owned.values()].every(({ state }) => state === 'left'), STOP_WAIT_MS);
    for (const owned of this.#owned.values()) owned.leave();
    await this.#retention.close();
  }

  /** Stores a task for a call under way, or throws a UserError that says why not. `concurrency` bounds its tool's tasks. */
  async add(task: Task, stopWork: () => void, concurrency?: number): Promise<OwnedTask> {
    if (this.#closing.signal.aborted) throw new UserError('The server is stopping. Nothing was started.');
    const limits = { maxTasks: this.options.maxAsyncTasks, concurrency };
    const hasNotEnded = ({ id }: TaskSummary) => !this.#unstored.has(id);
    try {
      await this.stores.tasks.admit(task, (active) => requireRoom(active.filter(hasNotEnded), task, limits));
    } catch (error) {
      if (error instanceof UserError) throw error;
      throw new UserError(`Cannot save the task (${messageOf(error)}), so nothing was started. Make room in stateDir.`);
    }
    return this.#own(task, stopWork);
  }

  /** Saves the end, and calls `report` with it, unless the task has been left to another gateway. */
  async finish(owned: OwnedTask, end: TaskEnd, report: (task: Task) => void): Promise<void> {
    await owned.finish(end);
    const { task } = owned;
    if (owned.state === 'saved') {
      if (!owned.isEndStored) this.#holdUnstored(task);
      report(task);
      await this.#noteReported(task).catch(() => {});
    }
    if (this.#owned.get(task.id) === owned) this.#owned.delete(task.id);
  }

  /** Whether the task would end with this gateway. */
  needsGateway(id: string): boolean {
    return this.#owned.get(id)?.needsOwner === true;
  }

  /** Every caller's active tasks and latest finished ones, oldest first. */
  async all(): Promise<TaskSummary[]> {
    const stored = await this.stores.tasks.list();
    return listed(
      stored.map((task) => this.#withUnstoredEnd(task)),
      this.options.maxAsyncTasks,
    );
  }

  async list(caller: Caller): Promise<TaskSummary[]> {
    return (await this.all()).filter((task) => task.caller === caller.name);
  }

  async get(id: string, caller: Caller): Promise<Task> {
    const owned = this.#owned.get(bareId(id));
    const task = await (owned ? this.#readOwn(owned) : this.#read(bareId(id)));
    // An unreadable record has no caller, and nothing to reveal.
    if (task && (task.caller === caller.name || task.caller === '')) return task;
    throw new NotFoundError(
      `There is no task ${shown(id)}. Only the caller who started a task sees it, and you are ${shown(caller.name)}. ` +
        'Old results are removed; ListPendingTasks shows your latest tasks.',
    );
  }

  /** Resolves when the task has finished or `signal` aborts, with the task as it is then. */
  async wait(id: string, caller: Caller, signal: AbortSignal): Promise<Task> {
    const task = await this.get(id, caller);
    if (!isActive(task)) return task;
    // The owner knows of the end even while the store is out of reach.
    const owned = this.#owned.get(task.id);
    if (owned) await untilAborted(owned.workOver, signal);
    if (!owned || owned.state === 'left') await untilFinished(this.stores.tasks, task.id, signal);
    return this.get(id, caller);
  }

  /**
   * Resolves once the task has ended, or after a while with the task as stopping. A finished task is returned as it is.
   * Only its owner stops it: no process is signalled by its number, so a reused PID is never hit.
   */
  async cancel(id: string, caller: Caller): Promise<Task> {
    const task = await this.get(id, caller);
    if (!isActive(task)) return task;
    const owned = this.#owned.get(task.id);
    // The request is stored even by the owner, so that the next owner delivers it if this one cannot.
    const requested = this.stores.tasks.requestCancel(task.id);
    owned?.cancel();
    await (owned ? inTime(STORE_WAIT_MS, requested).catch(() => {}) : requested);
    return this.wait(id, caller, AbortSignal.timeout(STOP_WAIT_MS));
  }

  keepOutput(id: string, caller: Caller): KeptOutput | undefined {
    return this.stores.output.write(id, caller.name);
  }

  #own(task: Task, stopWork?: () => void): OwnedTask {
    const owned = new OwnedTask(this.stores.tasks, task, stopWork);
    // It may be this gateway's own task, back from another that took it over and has gone in its turn.
    this.#owned.get(task.id)?.leave();
    this.#owned.set(task.id, owned);
    return owned;
  }

  async #read(id: string): Promise<Task | undefined> {
    const stored = await this.stores.tasks.get(id);
    return stored && this.#withUnstoredEnd(stored);
  }

  /** The store has the last word where it answers, since another gateway may have taken the task over. */
  async #readOwn(owned: OwnedTask): Promise<Task | undefined> {
    const { id } = owned.task;
    const reading = this.#read(id);
    const stored = await inTime(STORE_WAIT_MS, reading).catch(() => undefined);
    if (!stored) {
      // Another gateway may have learnt the outcome that this one could not.
      const isInDoubt = owned.state === 'left' || (owned.state === 'saving' && owned.task.isUnknown);
      return isInDoubt ? reading : owned.task;
    }
    if (owned.state === 'stopping' && isActive(stored)) return owned.task;
    if (owned.state !== 'saving' && owned.state !== 'saved') return stored;
    // An end is shown once it is saved. Otherwise another gateway might refuse the tool's next call as still running.
    await inTime(SAVE_WAIT_MS, owned.saved);
    const isOnlyHere = !owned.isEndStored && (owned.state === 'saving' || owned.state === 'saved');
    return isOnlyHere ? owned.task : this.#read(id).catch(() => owned.task);
  }

  #withUnstoredEnd<Stored extends TaskSummary>(stored: Stored): Stored | Task {
    return this.#unstored.get(stored.id) ?? stored;
  }

  #holdUnstored(task: Task): void {
    this.#unstored.set(task.id, task);
    const [oldest = task.id] = this.#unstored.keys();
    if (this.#unstored.size > this.options.maxAsyncTasks) this.#unstored.delete(oldest);
  }

  async #noteReported({ id }: Task): Promise<void> {
    await this.stores.tasks.markReported(id);
    this.#retention.pruneSoon();
  }

  async #takeOver(): Promise<void> {
    const { jobs } = this.options;
    for (const task of await this.stores.tasks.takeOver((handle) => jobs.canAttach(handle))) {
      if (!isActive(task)) await this.#report(task);
      else if (task.handle) void this.#resume(task, task.handle);
      else void this.#reportWhenFinished(task).catch(() => {});
    }
  }

  async #resume(task: Task, handle: Handle): Promise<void> {
    const owned = this.#own(task);
    const follow = async () => {
      const job = await this.options.jobs.attach(handle, task);
      owned.follow(job);
      return job.result;
    };
    await this.finish(owned, await follow().catch(notKnown), this.options.report);
  }

  /** For a task whose keeper lives on, and saves the end itself. */
  async #reportWhenFinished({ id }: Task): Promise<void> {
    const finished = await untilFinished(this.stores.tasks, id, this.#closing.signal);
    if (finished) await this.#report(finished);
  }

  async #report(task: Task): Promise<void> {
    this.options.report(task);
    await this.#noteReported(task);
  }
}
