import { errorResult, type ToolResult } from '../catalog/content.ts';
import type { TaskRecord, TaskStore } from '../state/stores.ts';

const CHECK_MS = 100;

interface Work {
  latestOutput(): string;
  abort(): void;
}

/** A task in this process's care: it publishes the latest output, obeys a cancellation, and records the end. */
export class OwnedTask {
  readonly #timer = setInterval(() => this.#check(), CHECK_MS);
  #published = '';
  #cancelled = false;
  #interruption: string | undefined;

  constructor(
    private readonly store: TaskStore,
    public record: TaskRecord,
    private readonly work: Work,
  ) {}

  /** Whether the change could be saved. */
  update(fields: Partial<TaskRecord>): boolean {
    this.record = { ...this.record, ...fields };
    try {
      this.store.write(this.record);
      return true;
    } catch {
      return false;
    }
  }

  /** Stops the work, which then reads as failed for this reason. */
  interrupt(reason: string): void {
    this.#interruption = reason;
    this.work.abort();
  }

  /** Whether the result could be saved. */
  finish(result: ToolResult, exitCode: number | undefined): boolean {
    this.release();
    const wasCancelled = this.#cancelled || this.store.lease(this.record.id) === 'cancel';
    const status = !result.isError ? 'completed' : wasCancelled ? 'cancelled' : 'failed';
    const interrupted = status === 'failed' && this.#interruption;
    const ending = interrupted ? errorResult([interrupted, this.work.latestOutput()].join('\n').trimEnd()) : result;
    return (
      this.update({ status, result: ending, exitCode, message: undefined, finishedAt: Date.now() }) || this.abandon()
    );
  }

  /** Lets readers know, without writing a byte, that the record will not be completed. */
  abandon(): false {
    try {
      this.store.setLease(this.record.id, 'gone');
    } catch {
      // The task reads as failed all the same once this process has gone.
    }
    return false;
  }

  release(): void {
    clearInterval(this.#timer);
  }

  #check(): void {
    const { id } = this.record;
    if (this.store.lease(id) !== 'held') {
      this.#cancelled = true;
      this.work.abort();
    }
    const latest = this.work.latestOutput();
    if (latest === this.#published) return;
    try {
      this.store.setLatestOutput(id, latest);
      this.#published = latest;
    } catch {
      // On a full disk the work goes on without it.
    }
  }
}
