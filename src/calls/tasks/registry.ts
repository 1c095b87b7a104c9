import { shown } from '../../catalog/arguments.ts';
import type { Caller } from '../../catalog/context.ts';
import type { KeptOutput } from '../../catalog/job.ts';
import type { Limits } from '../../config/limits.ts';
import { untilFinished } from '../../state/changes.ts';
import { memoryStores } from '../../state/memory/index.ts';
import type { Stores } from '../../state/stores.ts';
import { bareId, isActive, summaryOf, type Task, type TaskSummary } from '../../state/task.ts';
import { messageOf, NotFoundError, UserError } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import { makeRoom } from './admission.ts';
import { type Succession, TasksInCare } from './in-care.ts';
import type { ControlledTask } from './task-control.ts';
import type { Tasks, Work } from './tasks.ts';

const STOP_WAIT_MS = 5000;
const PRUNE_MS = 10 * 60 * 1000;
const TAKE_OVER_MS = 1000;

interface RegistryOptions {
  readonly maxAsyncTasks: number;
  readonly limits: Limits;
  readonly log: Log;
}

/** Holds no state that another gateway would need: the stores are the truth. Until it is opened, they are in memory. */
export class TaskRegistry implements Tasks {
  #stores = memoryStores();
  #inCare = new TasksInCare(this.#stores.tasks);
  #timers: NodeJS.Timeout[] = [];
  #isClosed = false;

  constructor(private readonly options: RegistryOptions) {}

  get retentionSeconds(): number {
    return this.options.limits.retentionSeconds;
  }

  get stores(): Stores {
    return this.#stores;
  }

  /** Uses `stores` from now on, and takes over the tasks that other gateways have left there. */
  async open(stores: Stores, succession: Succession): Promise<void> {
    this.#stores = stores;
    this.#inCare = new TasksInCare(stores.tasks);
    const takeOver = () => this.#tidy(() => this.#inCare.takeOver(succession));
    const prune = () => this.#tidy(() => this.#prune());
    await takeOver();
    await prune();
    this.#timers = [setInterval(takeOver, TAKE_OVER_MS).unref(), setInterval(prune, PRUNE_MS).unref()];
  }

  /** Tasks that have detached go on. The rest are stopped, and read as failed. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const timer of this.#timers) clearInterval(timer);
    await this.#inCare.close();
    await this.#stores.close();
  }

  async adopt(task: Task, work: Work, concurrency?: number): Promise<ControlledTask> {
    if (this.#isClosed) throw new UserError('The server is stopping. Nothing was started.');
    const limits = { maxTasks: this.options.maxAsyncTasks, concurrency };
    try {
      await this.#stores.tasks.admit(task, (tasks) => {
        const evicted = makeRoom(this.#withUnsavedEnds(tasks), task, limits);
        for (const id of evicted) this.#inCare.unsaved.delete(id);
        return evicted;
      });
    } catch (error) {
      if (error instanceof UserError) throw error;
      throw new UserError(`Cannot save the task (${messageOf(error)}), so nothing was started. Make room in stateDir.`);
    }
    return this.#inCare.add(task, work);
  }

  /** Whether the task would end with this gateway. */
  needsGateway(id: string): boolean {
    return this.#inCare.get(id)?.isDetached === false;
  }

  /** Every caller's, oldest first. */
  async all(): Promise<TaskSummary[]> {
    return this.#withUnsavedEnds(await this.#stores.tasks.list());
  }

  async list(caller: Caller): Promise<TaskSummary[]> {
    return (await this.all()).filter((task) => task.caller === caller.name);
  }

  async get(id: string, caller: Caller): Promise<Task> {
    const stored = await this.#stores.tasks.get(bareId(id)).catch((error) => {
      // A task that has begun must get its handle, even if the store has just gone out of reach.
      const own = this.#inCare.get(bareId(id));
      if (!own) throw error;
      return own.task;
    });
    const task = stored && ((await this.#inCare.unsavedEnd(stored.id)) ?? stored);
    // An unreadable record has no caller, and nothing to reveal.
    if (task && (task.caller === caller.name || task.caller === '')) return task;
    throw new NotFoundError(
      `There is no task ${shown(id)}. Only the caller who started a task sees it, and you are ${shown(caller.name)}. ` +
        'Finished tasks are dropped to make room for new ones; ListPendingTasks shows the rest.',
    );
  }

  async wait(id: string, caller: Caller, signal: AbortSignal): Promise<Task> {
    const task = await this.get(id, caller);
    if (!isActive(task)) return task;
    await untilFinished(this.#stores.tasks, task.id, signal);
    return this.get(id, caller);
  }

  /** The task's owner stops it. No process is signalled from here, so a reused PID is never hit. */
  async cancel(id: string, caller: Caller): Promise<Task> {
    const task = await this.get(id, caller);
    if (isActive(task)) await this.#stores.tasks.requestCancel(task.id);
    return this.wait(id, caller, AbortSignal.timeout(STOP_WAIT_MS));
  }

  keepOutput(id: string, caller: Caller): KeptOutput | undefined {
    return this.#stores.output.write(id, caller.name);
  }

  #withUnsavedEnds(tasks: readonly TaskSummary[]): TaskSummary[] {
    return tasks.map((task) => {
      const unsaved = this.#inCare.unsaved.get(task.id);
      return unsaved ? summaryOf(unsaved) : task;
    });
  }

  async #prune(): Promise<void> {
    const expiry = Date.now() - this.retentionSeconds * 1000;
    // Not an unreadable one, with no time: another gateway may be creating it. Eviction takes those first.
    for (const { id, finishedAt } of await this.all()) {
      if (!finishedAt || finishedAt >= expiry) continue;
      await this.#stores.tasks.remove(id);
      this.#inCare.unsaved.delete(id);
    }
    await this.#stores.output.prune();
  }

  async #tidy(step: () => Promise<void>): Promise<void> {
    await step().catch((error) => this.options.log.warn({ cause: messageOf(error) }, 'Cannot tidy the stored tasks'));
  }
}
