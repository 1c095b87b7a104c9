import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { isActive, type TaskSummary } from '../state/task.ts';
import type { AuditEvent } from './event.ts';

export class Metrics {
  readonly registry = new Registry();
  readonly lostLines = new Counter({
    name: 'sysgate_audit_lost_total',
    help: 'Lines that were not written to the history.',
    registers: [this.registry],
  });
  readonly #calls = new Counter({
    name: 'sysgate_calls_total',
    help: 'Requests, by how they ended.',
    labelNames: ['kind', 'tool', 'outcome'],
    registers: [this.registry],
  });
  readonly #durations = new Histogram({
    name: 'sysgate_call_duration_seconds',
    help: 'How long the tools that ran took.',
    labelNames: ['tool'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600],
    registers: [this.registry],
  });

  constructor(tasks: () => Promise<readonly TaskSummary[]>) {
    this.#gauge(
      'sysgate_active_tasks',
      'Tasks that are pending, running or stopping.',
      // The other metrics matter most while the store is out of reach.
      () =>
        tasks().then(
          (all) => all.filter(isActive).length,
          () => Number.NaN,
        ),
    );
    this.#gauge('process_resident_memory_bytes', 'Resident memory of the gateway.', process.memoryUsage.rss);
  }

  observe({ kind, name = '', outcome, reason, task, durationMs = 0 }: AuditEvent): void {
    // An ordinary call counts once, at its end.
    if (outcome === 'started' && !task) return;
    // A name that was not looked up is the caller's own text, and would make series without bound.
    const isKnown = kind === 'tool' && reason !== 'not_found' && reason !== 'rate_limited';
    const tool = isKnown ? name : '';
    this.#calls.inc({ kind, tool, outcome });
    if (isKnown && (outcome === 'ok' || outcome === 'error')) this.#durations.observe({ tool }, durationMs / 1000);
  }

  #gauge(name: string, help: string, read: () => number | Promise<number>): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      registers: [this.registry],
      collect: async () => gauge.set(await read()),
    });
  }
}
