import type { TaskSummary } from '../state/task.ts';
import { messageOf } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import type { Audit } from './audit.ts';
import type { AuditEvent } from './event.ts';
import type { History } from './history.ts';
import { lineOf } from './line.ts';
import type { Metrics } from './metrics.ts';
import { OpenCalls } from './open-calls.ts';
import { RefusalShare } from './refusal-share.ts';

export interface Keeping {
  readonly history: History;
  /** What the log calls the store. */
  readonly label: string;
  readonly outputBytes?: number;
}

/** Sends each event to the history and the metrics, where there are such. */
export class AuditTrail implements Audit {
  #keeping: (Keeping & { log: Log }) | undefined;
  #metrics: Metrics | undefined;
  /** The lines lost since the last one that was written. */
  #lost = 0;
  readonly #openCalls = new OpenCalls();
  readonly #refusals = new RefusalShare();

  /** Hears of each event. */
  onEvent?: (event: AuditEvent) => void;

  get history(): History | undefined {
    return this.#keeping?.history;
  }

  keepIn(keeping: Keeping, log: Log): void {
    this.#keeping = { ...keeping, log };
  }

  async startMetrics(tasks: () => Promise<readonly TaskSummary[]>): Promise<void> {
    this.#metrics = new (await import('./metrics.ts')).Metrics(tasks);
  }

  record(given: AuditEvent): void {
    const hasStarted = this.#openCalls.has(given);
    const event = this.#openCalls.track(given);
    if (event) this.#send(event, hasStarted);
    this.onEvent?.(given);
  }

  /** A call that is cancelled from now on reads as interrupted. */
  beginStopping(): void {
    this.#openCalls.beginStopping();
  }

  /** Records the end of each call that is still under way and is no task. */
  interruptOpenCalls(): void {
    for (const event of this.#openCalls.interruptAll()) this.#send(event, true);
  }

  async metrics(): Promise<{ contentType: string; body: string }> {
    if (!this.#metrics) throw new Error('Metrics are kept only by a server on HTTP.');
    const { registry } = this.#metrics;
    return { contentType: registry.contentType, body: await registry.metrics() };
  }

  #send(event: AuditEvent, hasStarted: boolean): void {
    this.#metrics?.observe(event);
    if (!this.#keeping) return;
    const admitted = this.#refusals.admit(event, hasStarted);
    if (admitted) void this.#append(admitted, this.#keeping);
    else this.#metrics?.lostLines.inc();
  }

  /** A call goes on if its line is lost: it may be the call that frees the disk. */
  async #append(event: AuditEvent, { history, label, log, outputBytes }: Keeping & { log: Log }): Promise<void> {
    try {
      await history.append(lineOf(event, outputBytes));
      if (this.#lost > 0) log.warn({ lost: this.#lost }, `The ${label} can be written again`);
      this.#lost = 0;
    } catch (error) {
      this.#metrics?.lostLines.inc();
      if (this.#lost++ === 0) log.error({ cause: messageOf(error) }, `Cannot write the ${label}`);
    }
  }
}
