import { FileHistory } from '../state/files/history.ts';
import type { TaskSummary } from '../state/task.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import type { Audit } from './audit.ts';
import type { AuditEvent } from './event.ts';
import type { History } from './history.ts';
import { lineOf } from './line.ts';
import type { Metrics } from './metrics.ts';
import { RefusalShare } from './refusal-share.ts';

interface Keeping {
  readonly history: History;
  /** What the log calls the store. */
  readonly label: string;
  readonly log: Log;
  readonly outputBytes?: number;
}

/** Sends each event to the history and the metrics, where there are such. */
export class AuditTrail implements Audit {
  #keeping: Keeping | undefined;
  #metrics: Metrics | undefined;
  /** The lines lost since the last one that was written. */
  #lost = 0;
  readonly #refusals = new RefusalShare();

  get history(): History | undefined {
    return this.#keeping?.history;
  }

  keepIn(keeping: Keeping): void {
    this.#keeping = keeping;
  }

  openFile(path: string, log: Log, outputBytes?: number): void {
    const history = new FileHistory(path);
    try {
      history.create();
    } catch (error) {
      throw new UserError(
        `Cannot write the audit file (${messageOf(error)}). Set audit.file to a path that this user can write.`,
      );
    }
    this.keepIn({ history, label: 'audit file', log, outputBytes });
  }

  async startMetrics(tasks: () => Promise<readonly TaskSummary[]>): Promise<void> {
    this.#metrics = new (await import('./metrics.ts')).Metrics(tasks);
  }

  record(event: AuditEvent): void {
    this.#metrics?.observe(event);
    if (!this.#keeping) return;
    const admitted = this.#refusals.admit(event);
    if (admitted) void this.#append(admitted, this.#keeping);
    else this.#metrics?.lostLines.inc();
  }

  async metrics(): Promise<{ contentType: string; body: string }> {
    if (!this.#metrics) throw new Error('Metrics are kept only by a server on HTTP.');
    const { registry } = this.#metrics;
    return { contentType: registry.contentType, body: await registry.metrics() };
  }

  /** A call never waits for its line, and goes on if the line is lost. */
  async #append(event: AuditEvent, { history, label, log, outputBytes }: Keeping): Promise<void> {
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
