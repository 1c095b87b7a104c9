import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shown } from '../catalog/arguments.ts';
import type { Caller } from '../catalog/context.ts';
import {
  type AdoptedCall,
  bareId,
  isActive,
  type KeptOutput,
  type Task,
  type TaskControl,
  type Tasks,
} from '../catalog/task.ts';
import type { Limits } from '../config/limits.ts';
import { ownIdentity } from '../process/identity.ts';
import { createStateFolder } from '../state/files/folder.ts';
import { keptOutputPath, OutputFile, pruneKeptOutput } from '../state/files/output.ts';
import { FileStore } from '../state/files/tasks.ts';
import { MemoryStore } from '../state/memory/tasks.ts';
import { FORMAT_VERSION, isTaskId, type TaskRecord, type TaskStore } from '../state/stores.ts';
import { messageOf, NotFoundError, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { makeRoom } from './admission.ts';
import { OwnedTask } from './owned-task.ts';
import { readTask } from './read-task.ts';
import { controlOf } from './task-control.ts';

const POLL_MS = 50;
const STOP_WAIT_MS = 5000;
const PRUNE_MS = 10 * 60 * 1000;

export interface RegistryOptions {
  readonly maxAsyncTasks: number;
  readonly limits: Limits;
  readonly log: Log;
  /** The path of the bundled keeper program. */
  readonly keeper?: string;
}

const isNewer = (record: ReturnType<TaskStore['read']>) => record && 'problem' in record && record.problem === 'newer';

/** Holds no state that another gateway would need: the store is the truth. */
export class TaskRegistry implements Tasks {
  #store: TaskStore = new MemoryStore();
  #files: FileStore | undefined;
  #pruning: NodeJS.Timeout | undefined;
  readonly #owned = new Set<OwnedTask>();
  /** Ends that the store does not have: secret results, and those that met a full disk. */
  readonly #unsaved = new Map<string, Task>();
  readonly #closing = new AbortController();

  constructor(private readonly options: RegistryOptions) {}

  get retentionSeconds(): number {
    return this.options.limits.retentionSeconds;
  }

  open(stateDir: string): void {
    try {
      createStateFolder(stateDir);
      this.#store = this.#files = new FileStore(stateDir);
    } catch (error) {
      this.options.log.warn(
        { stateDir, cause: messageOf(error) },
        'The state folder is not writable, so tasks will not last past this process. Set stateDir to one that is',
      );
    }
    this.#prune();
    this.#pruning = setInterval(() => this.#prune(), PRUNE_MS).unref();
  }

  /** Tasks with a keeper go on. The rest are stopped, and read as failed. */
  async close(): Promise<void> {
    clearInterval(this.#pruning);
    this.#closing.abort();
    for (const owned of this.#owned) owned.interrupt('The gateway stopped before the task finished.');
    for (let waited = 0; this.#owned.size > 0 && waited < STOP_WAIT_MS; waited += POLL_MS) await sleep(POLL_MS);
    for (const owned of this.#owned) owned.release();
  }

  async adopt(call: AdoptedCall): Promise<TaskControl> {
    const { id, caller } = call;
    const { limits, keeper: program = join(import.meta.dirname, 'keeper.js') } = this.options;
    const owned = new OwnedTask(this.#store, await this.#admit(call), call);
    this.#owned.add(owned);
    return controlOf(owned, {
      keeper: this.#files && { program, stateDir: this.#files.stateDir, maxKeptOutputBytes: limits.maxKeptOutputBytes },
      afterKeeper: () => this.wait(id, caller, this.#closing.signal).catch(() => undefined),
      onRelease: (unsaved) => {
        this.#owned.delete(owned);
        if (unsaved) this.#unsaved.set(id, unsaved);
      },
    });
  }

  list(caller: Caller): Task[] {
    return this.all().filter((task) => task.caller === caller.name);
  }

  get(id: string, caller: Caller): Task {
    const task = this.#read(bareId(id));
    // An unreadable record has no caller, and nothing to reveal.
    if (task && (task.caller === caller.name || task.caller === '')) return task;
    throw new NotFoundError(
      `There is no task ${shown(id)}. Finished tasks are dropped to make room for new ones; ListPendingTasks shows the rest.`,
    );
  }

  async wait(id: string, caller: Caller, signal: AbortSignal): Promise<Task> {
    for (let pause = 10; ; pause = Math.min(2 * pause, 2 * POLL_MS)) {
      const task = this.get(id, caller);
      if (!isActive(task) || signal.aborted) return task;
      await sleep(pause);
    }
  }

  /** The task's owner stops it. No process is signalled from here, so a reused PID is never hit. */
  async cancel(id: string, caller: Caller): Promise<Task> {
    const task = this.get(id, caller);
    if (isActive(task)) this.#store.setLease(task.id, 'cancel');
    return this.wait(id, caller, AbortSignal.timeout(STOP_WAIT_MS));
  }

  keepOutput(id: string, caller: Caller): KeptOutput | undefined {
    const path = this.#outputPath(id, caller);
    return path
      ? new OutputFile(id, path, this.options.limits.maxKeptOutputBytes, () => this.#pruneOutput())
      : undefined;
  }

  outputPath(id: string, caller: Caller): string | undefined {
    const path = this.#outputPath(id, caller);
    return path && existsSync(path) ? path : undefined;
  }

  folderOf(id: string): string | undefined {
    return this.#files?.folderOf(id);
  }

  #outputPath(id: string, caller: Caller): string | undefined {
    return this.#files && isTaskId(id) ? keptOutputPath(this.#files.stateDir, id, caller.name) : undefined;
  }

  async #admit(call: AdoptedCall): Promise<TaskRecord> {
    if (this.#closing.signal.aborted) throw new UserError('The server is stopping. Nothing was started.');
    const { id, tool, caller, createdAt } = call;
    const record: TaskRecord = {
      ...{ id, tool, caller: caller.name, arguments: call.arguments, createdAt },
      version: FORMAT_VERSION,
      status: 'running',
      owner: ownIdentity(),
    };
    try {
      await this.#store.exclusively(() => {
        const evicted = makeRoom(this.all(), call, this.options.maxAsyncTasks);
        this.#store.create(record);
        for (const task of evicted) this.#remove(task.id);
      });
      return record;
    } catch (error) {
      if (error instanceof UserError) throw error;
      throw new UserError(`Cannot save the task (${messageOf(error)}), so nothing was started. Make room in stateDir.`);
    }
  }

  #read(id: string): Task | undefined {
    const task = readTask(this.#store, id);
    return task && (this.#unsaved.get(id) ?? task);
  }

  /** Every caller's, oldest first. A newer release's records are left alone. */
  all(): Task[] {
    return this.#store
      .ids()
      .flatMap((id) => this.#read(id) ?? [])
      .filter(({ id, caller }) => caller !== '' || !isNewer(this.#store.read(id)))
      .sort((a, b) => a.createdAt - b.createdAt);
  }

  #remove(id: string): void {
    this.#store.remove(id);
    this.#unsaved.delete(id);
  }

  #prune(): void {
    const expiry = Date.now() - this.retentionSeconds * 1000;
    this.#tidy(() => {
      // Not an unreadable one, with no time: another gateway may be creating it. Eviction takes those first.
      for (const { id, finishedAt } of this.all()) if (finishedAt && finishedAt < expiry) this.#remove(id);
    });
    this.#pruneOutput();
  }

  #pruneOutput(): void {
    this.#tidy(() => this.#files && pruneKeptOutput(this.#files.stateDir, this.#files.ids(), this.options.limits));
  }

  #tidy(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.options.log.warn({ cause: messageOf(error) }, 'Cannot tidy the state folder');
    }
  }
}
