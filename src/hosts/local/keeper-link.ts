// The gateway's side of the hand-over to a keeper. The keeper gets the launcher's sockets, the deadline and the output
// so far, and becomes the owner of the task's record. The command never notices.

import { join } from 'node:path';
import { errorResult } from '../../catalog/content.ts';
import type { Handle, JobEnd, TaskName } from '../../catalog/job.ts';
import type { SavedCapture } from '../../output/capture.ts';
import type { ResultFormat } from '../../output/format.ts';
import { KeeperProcess } from '../../process/keeper-process.ts';
import type { HandOver } from '../../process/supervise.ts';
import type { OutputLimits, TaskStore } from '../../state/stores.ts';
import type { Task } from '../../state/task.ts';
import { untilFinished } from '../../state/watching.ts';
import type { Execution } from '../host.ts';

/** The task's record says the rest. */
export const LOCAL_HANDLE: Handle = { kind: 'local' };

interface Output {
  readonly format: ResultFormat;
  readonly capture: SavedCapture;
}

/** What a keeper is sent with each command. It may hold secrets, so it is never written to a file. */
export interface KeptCommand extends Output {
  readonly task: Task;
}

/** What a keeper is started with. */
export interface KeeperSettings {
  readonly stateDir: string;
  readonly limits: OutputLimits;
}

export interface KeeperPlace {
  /** The state folder, in which the keeper records its commands. */
  readonly folder: KeeperSettings & { readonly tasks: TaskStore & { handOver(task: Task, owner: string): void } };
  /** The path of the bundled keeper, if it is not beside this program. */
  readonly program?: string;
}

const endOf = (task: Task | undefined): JobEnd => ({
  result: task?.result ?? errorResult("The task's record is out of reach, so its outcome is not known."),
  exitCode: task?.exitCode,
  isUnknown: !task || task.isUnknown || task.wasInterrupted,
});

/** One keeper serves all of a gateway's tasks. It is started for the first, and let go after the last. */
export class KeeperLink {
  #keeper: Promise<KeeperProcess | undefined> | undefined;
  #users = 0;
  readonly #closing = new AbortController();

  constructor(private readonly place: KeeperPlace) {}

  /**
   * Hands a command over, and resolves with whether that worked. If it did not, as when the keeper cannot start or the
   * disk is full, the command stays with the gateway. `leave` is called at the moment that the gateway stops reading.
   */
  async take(
    name: TaskName,
    handOver: HandOver,
    signal: AbortSignal,
    leave: (kept: Execution) => Output,
  ): Promise<boolean> {
    const task: Task = { tool: '', arguments: {}, status: 'running', createdAt: Date.now(), ...name };
    let kept: Execution | undefined;
    this.#users++;
    try {
      const keeper = await this.#readyKeeper();
      if (!keeper || this.#closing.signal.aborted) return false;
      // The record changes owner before the keeper hears of it, so that it never has two writers.
      const command = handOver(() => this.place.folder.tasks.handOver(task, keeper.identity));
      if (!command) return false;
      kept = this.follow(task.id, signal);
      await keeper.give(command, { task, ...leave(kept) } satisfies KeptCommand);
      return true;
    } catch {
      return false;
    } finally {
      void Promise.allSettled([kept?.ending]).then(() => this.#releaseIfUnused(--this.#users));
    }
  }

  /** A command that some keeper has, as its record shows it. `signal` stops it. */
  follow(id: string, signal: AbortSignal): Execution {
    const { tasks } = this.place.folder;
    const stop = () => void tasks.requestCancel(id).catch(() => {});
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    let latest = '';
    const finished = untilFinished(tasks, id, this.#closing.signal, ({ latestOutput = latest }) => {
      latest = latestOutput;
    });
    return {
      ending: finished.then((task) => ({ kind: 'recorded', end: endOf(task) })),
      latest: () => latest,
      detach: async () => LOCAL_HANDLE,
    };
  }

  close(): void {
    this.#closing.abort();
    this.#releaseIfUnused(0);
  }

  async #readyKeeper(): Promise<KeeperProcess | undefined> {
    const known = this.#keeper;
    const keeper = await known;
    if (keeper?.isConnected) return keeper;
    const { folder, program = join(import.meta.dirname, 'keeper.js') } = this.place;
    const settings: KeeperSettings = { stateDir: folder.stateDir, limits: folder.limits };
    if (this.#keeper === known) this.#keeper = KeeperProcess.start(program, settings);
    return this.#keeper;
  }

  #releaseIfUnused(users: number): void {
    if (users > 0) return;
    void this.#keeper?.then((keeper) => keeper?.release());
    this.#keeper = undefined;
  }
}
