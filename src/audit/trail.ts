import { messageOf } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import type { Audit } from './audit.ts';
import type { AuditEvent } from './event.ts';
import type { History } from './history.ts';
import { lineOf } from './line.ts';
import type { Metrics } from './metrics.ts';
import { OpenCalls } from './open-calls.ts';
import { RefusalShare } from './refusal-share.ts';

const NO_HISTORY =
  'the state folder is not writable. Set stateDir or audit.file to a path that is, and restart sysgate';

interface TrailOptions {
  readonly log: Log;
  readonly history?: History;
  /** What a message calls the history. */
  readonly label: string;
  readonly outputBytes?: number;
  readonly metrics?: Metrics;
  onEvent(event: AuditEvent): void;
}

/** Sends each event to the history and the metrics, where there are such. */
export class AuditTrail implements Audit {
  /** The lines lost since the last one that was written. */
  #lost = 0;
  readonly #openCalls = new OpenCalls();
  readonly #refusals = new RefusalShare();

  constructor(private readonly options: TrailOptions) {}

  get history(): History | undefined {
    return this.options.history;
  }

  record(event: AuditEvent): void {
    void this.tryRecord(event);
  }

  tryRecord(given: AuditEvent): Promise<string | undefined> {
    const hasStarted = this.#openCalls.has(given);
    const event = this.#openCalls.track(given);
    const sent = event ? this.#send(event, hasStarted) : Promise.resolve(undefined);
    this.options.onEvent(given);
    return sent;
  }

  /** A call that is cancelled from now on reads as interrupted. */
  beginStopping(): void {
    this.#openCalls.beginStopping();
  }

  /** Records the end of each call that is still under way and is no task. */
  interruptOpenCalls(): void {
    for (const event of this.#openCalls.interruptAll()) void this.#send(event, true);
  }

  async metrics(): Promise<{ contentType: string; body: string }> {
    if (!this.options.metrics) throw new Error('Metrics are kept only by a server on HTTP.');
    const { registry } = this.options.metrics;
    return { contentType: registry.contentType, body: await registry.metrics() };
  }

  async #send(event: AuditEvent, hasStarted: boolean): Promise<string | undefined> {
    const { history, label, log, outputBytes, metrics } = this.options;
    metrics?.observe(event);
    if (!history) return NO_HISTORY;
    const admitted = this.#refusals.admit(event, hasStarted);
    if (!admitted) return void metrics?.lostLines.inc();
    try {
      await history.append(lineOf(admitted, outputBytes));
      if (this.#lost > 0) log.warn({ lost: this.#lost }, `The ${label} can be written again`);
      this.#lost = 0;
      return undefined;
    } catch (error) {
      metrics?.lostLines.inc();
      const cause = messageOf(error);
      if (this.#lost++ === 0) log.error({ cause }, `Cannot write the ${label}`);
      return `the ${label} cannot be written (${cause}). The server's owner must make room for it, or make it writable`;
    }
  }
}
