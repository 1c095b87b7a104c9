import type { Audit, AuditEvent } from '../catalog/audit.ts';
import type { Task } from '../catalog/task.ts';
import type { Log } from '../support/log.ts';
import { RateLimit } from '../support/rate-limit.ts';
import { AuditFile } from './file.ts';
import type { Metrics } from './metrics.ts';

/** Anyone who can reach the port can be refused, and must not be able to fill the disk that way. */
const AUTH_LINES_PER_MINUTE = 600;

/** Sends each event to the audit file and the metrics, where there are such. */
export class AuditTrail implements Audit {
  #file: AuditFile | undefined;
  #metrics: Metrics | undefined;
  readonly #authLines = new RateLimit(AUTH_LINES_PER_MINUTE);

  openFile(path: string, log: Log): void {
    this.#file = new AuditFile(path, log);
  }

  async startMetrics(tasks: () => readonly Task[]): Promise<void> {
    this.#metrics = new (await import('./metrics.ts')).Metrics(tasks);
  }

  record(event: AuditEvent): void {
    this.#metrics?.observe(event);
    if (!this.#file) return;
    const isFlood = event.kind === 'auth' && this.#authLines.take('') > 0;
    if (isFlood || !this.#file.write(event)) this.#metrics?.lostLines.inc();
  }

  async metrics(): Promise<{ contentType: string; body: string }> {
    if (!this.#metrics) throw new Error('Metrics are kept only by a server on HTTP.');
    const { registry } = this.#metrics;
    return { contentType: registry.contentType, body: await registry.metrics() };
  }
}
