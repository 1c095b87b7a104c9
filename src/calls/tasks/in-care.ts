import { errorResult } from '../../catalog/content.ts';
import type { Handle, Job, JobEnd } from '../../catalog/job.ts';
import { untilFinished } from '../../state/changes.ts';
import { OwnedTasks } from '../../state/owned-tasks.ts';
import type { TaskStore } from '../../state/stores.ts';
import { isActive, type Task } from '../../state/task.ts';
import { messageOf } from '../../support/errors.ts';
import { becomes, inTime } from '../../support/waiting.ts';
import { ControlledTask } from './task-control.ts';
import type { Work } from './tasks.ts';

const DETACH_WAIT_MS = 1000;
const SAVE_WAIT_MS = 5000;
const STOP_WAIT_MS = 5000;

/** What a gateway needs in order to finish the tasks of one that has gone. */
export interface Succession {
  attach(handle: Handle, task: Task): Promise<Job>;
  /** Writes the task's end to the audit trail. */
  report(task: Task): void;
}

const notKnown = (error: unknown): JobEnd => ({
  result: errorResult(`The task's outcome is not known, and it was not started again. ${messageOf(error)}`),
});

/** The tasks whose end this gateway has to record: its own, and those that it has taken over. */
export class TasksInCare {
  /** Ends that the store does not have. */
  readonly unsaved = new Map<string, Task>();
  readonly #owned: OwnedTasks;
  readonly #controls = new Map<string, ControlledTask>();
  readonly #closing = new AbortController();

  constructor(private readonly store: TaskStore) {
    this.#owned = new OwnedTasks(store);
  }

  get(id: string): ControlledTask | undefined {
    return this.#controls.get(id);
  }

  /**
   * An end that is on its way to the store is given once it has arrived. Otherwise the caller might run the tool again
   * through another gateway, which would refuse it as still running.
   */
  async unsavedEnd(id: string): Promise<Task | undefined> {
    const ended = this.unsaved.get(id);
    const owned = this.#owned.get(id);
    if (ended && owned) await inTime(SAVE_WAIT_MS, owned.saved);
    return ended;
  }

  add(task: Task, work: Work): ControlledTask {
    const owned = this.#owned.add(task, work);
    const control = new ControlledTask(owned, this.store, this.unsaved);
    this.#controls.set(task.id, control);
    owned.released.addEventListener('abort', () => this.#controls.delete(task.id));
    return control;
  }

  async takeOver(succession: Succession): Promise<void> {
    for (const task of await this.store.takeOver()) {
      if (!isActive(task)) await this.#report(task, succession);
      else if (task.handle) void this.#resume(task, task.handle, succession);
      else void this.#reportWhenFinished(task, succession).catch(() => {});
    }
  }

  async close(): Promise<void> {
    await inTime(DETACH_WAIT_MS, Promise.all([...this.#controls.values()].map((control) => control.settled())));
    this.#closing.abort();
    for (const owned of this.#owned.all) {
      if (owned.task.handle && !owned.task.finishedAt) owned.release();
      else owned.interrupt('The gateway stopped before the task finished.');
    }
    await becomes(async () => this.#controls.size === 0, STOP_WAIT_MS);
    for (const owned of this.#owned.all) owned.release();
  }

  async #resume(task: Task, handle: Handle, { attach, report }: Succession): Promise<void> {
    // It may be this gateway's own task, back from an heir that has gone in its turn.
    this.#owned.get(task.id)?.release();
    const attaching = attach(handle, task);
    let job: Job | undefined;
    const control = this.add(task, {
      latest: () => job?.latest() || (task.latestOutput ?? ''),
      stop: () => void attaching.then((attached) => attached.stop()).catch(() => {}),
      release: () => job?.release?.(),
    });
    const follow = async () => {
      job = await attaching;
      return job.result;
    };
    await control.finish(await follow().catch(notKnown), report);
  }

  /** For a task whose owner lives on and records the end itself. */
  async #reportWhenFinished({ id }: Task, succession: Succession): Promise<void> {
    const finished = await untilFinished(this.store, id, this.#closing.signal);
    if (finished) await this.#report(finished, succession);
  }

  async #report(task: Task, { report }: Succession): Promise<void> {
    report(task);
    await this.store.markReported(task.id);
  }
}
