import { ownIdentity } from '../process/identity.ts';
import type { AuditEvent } from './event.ts';
import { isUnderWay } from './history.ts';

/**
 * The calls that are on record as started, and that end with this gateway. A task is not among them, since the next
 * gateway records its end.
 */
export class OpenCalls {
  readonly #open = new Map<string, { event: AuditEvent; at: number }>();
  readonly #interrupted = new Set<string>();
  #identity: string | undefined;
  #isStopping = false;

  has({ call }: AuditEvent): boolean {
    return call !== undefined && this.#open.has(call);
  }

  /** The event as it is to be recorded. Nothing for the failure of a call that is on record as interrupted. */
  track(event: AuditEvent): AuditEvent | undefined {
    const { call, task, outcome } = event;
    if (call === undefined) return event;
    if (isUnderWay(event) && !task) {
      this.#open.set(call, { event, at: performance.now() });
      // If this process is killed, a reader can tell from its identity that no end will come.
      this.#identity ??= ownIdentity();
      return { ...event, gateway: this.#identity };
    }
    this.#open.delete(call);
    if (task) return event;
    if (this.#interrupted.has(call) && outcome !== 'ok') return undefined;
    return this.#isStopping && outcome === 'cancelled' ? { ...event, outcome: 'interrupted' } : event;
  }

  /** From now on it is the gateway that cancels calls, and not their callers. */
  beginStopping(): void {
    this.#isStopping = true;
  }

  /** Gives the last line of each call that is still open. */
  interruptAll(): AuditEvent[] {
    this.beginStopping();
    const ends = [...this.#open].map(([call, { event, at }]): AuditEvent => {
      this.#interrupted.add(call);
      const durationMs = (event.durationMs ?? 0) + performance.now() - at;
      return { ...event, kind: 'tool', outcome: 'interrupted', durationMs };
    });
    this.#open.clear();
    return ends;
  }
}
