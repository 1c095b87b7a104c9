// Results and kept output share `maxKeptTotalBytes`. Results are small and matter more, so output makes room for them,
// until they fill half of it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { OutputLimits, Stores } from '../../state/stores.ts';
import { surplusOf } from '../../state/surplus.ts';
import { isActive, type StoredSummary } from '../../state/task.ts';
import { messageOf } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import { inTime } from '../../support/waiting.ts';

const IDLE_MS = 10 * 60 * 1000;
/** A start waits this long for the first round, so that its first listing is quick and has no expired task. */
const START_WAIT_MS = 250;
const CLOSE_WAIT_MS = 1000;
/** A round is followed by a rest this many times longer, so that many stored tasks cost a busy gateway little. */
const REST_PER_ROUND = 20;
const MIN_REST_MS = 250;
const MAX_REST_MS = 5000;
/** What a task takes on a disk besides its record: its folder, its latest output, and the unused ends of blocks. */
const TASK_OVERHEAD_BYTES = 12 * 1024;

interface RetentionOptions {
  readonly stores: Stores;
  readonly maxAsyncTasks: number;
  readonly limits: OutputLimits;
  readonly log: Log;
}

const bytesOf = ({ recordBytes }: StoredSummary) => recordBytes + TASK_OVERHEAD_BYTES;

/** Removes finished tasks and kept output, by age and by size. */
export class Retention {
  #rounds: Promise<void> | undefined;
  #round: Promise<void> | undefined;
  #isDue = false;
  #timer: NodeJS.Timeout | undefined;
  readonly #closing = new AbortController();

  constructor(private readonly options: RetentionOptions) {}

  /** Prunes now, and from time to time until it is closed. Resolves when the first round has ended, or has proved long. */
  async start(): Promise<void> {
    this.#timer = setInterval(() => this.pruneSoon(), IDLE_MS).unref();
    this.pruneSoon();
    if (this.#round) await inTime(START_WAIT_MS, this.#round);
  }

  pruneSoon(): void {
    if (this.#closing.signal.aborted) return;
    this.#isDue = true;
    this.#rounds ??= this.#pruneWhileDue();
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#closing.abort();
    if (this.#rounds) await inTime(CLOSE_WAIT_MS, this.#rounds);
  }

  async #pruneWhileDue(): Promise<void> {
    const { log } = this.options;
    while (this.#isDue) {
      this.#isDue = false;
      const began = performance.now();
      this.#round = this.#prune().catch((error) =>
        log.warn({ cause: messageOf(error) }, 'Cannot tidy the stored tasks'),
      );
      await this.#round;
      const restMs = Math.min(MIN_REST_MS + (performance.now() - began) * REST_PER_ROUND, MAX_REST_MS);
      await sleep(restMs, undefined, { signal: this.#closing.signal, ref: false }).catch(() => {});
    }
    this.#rounds = undefined;
  }

  async #prune(): Promise<void> {
    const { stores, maxAsyncTasks } = this.options;
    const limits = (await stores.sharedLimits?.()) ?? this.options.limits;
    const tasks = await stores.tasks.list();
    const expiry = stores.tasks.now() - limits.retentionSeconds * 1000;
    const finished = tasks.filter((task) => !isActive(task)).sort((a, b) => (a.finishedAt ?? 0) - (b.finishedAt ?? 0));
    const isExpired = ({ finishedAt = 0 }: StoredSummary) => finishedAt < expiry;
    const fresh = finished.filter((task) => !isExpired(task));
    const surplus = surplusOf(
      fresh.map((task, index) => ({
        task,
        owner: task.caller,
        bytes: bytesOf(task),
        mustStay: index >= fresh.length - maxAsyncTasks,
      })),
      limits.maxKeptTotalBytes / 2,
    );
    const removed = new Set([...finished.filter(isExpired), ...surplus.map(({ task }) => task)]);
    for (const { id } of removed) await stores.tasks.remove(id);
    const takenBytes = tasks.reduce((sum, task) => (removed.has(task) ? sum : sum + bytesOf(task)), 0);
    await stores.output.prune(Math.min(takenBytes, limits.maxKeptTotalBytes / 2));
  }
}
