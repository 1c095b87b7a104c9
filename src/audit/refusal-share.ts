import { RateLimit } from '../support/rate-limit.ts';
import type { AuditEvent } from './event.ts';

const WHOLE_PER_MINUTE = 60;
const LINES_PER_MINUTE = 600;

/**
 * Keeps refused requests from flooding the audit trail. Each caller may add so many lines a minute for refusals, and
 * all who are not authenticated count as one caller. Past WHOLE_PER_MINUTE, a line is written without its texts.
 * Past LINES_PER_MINUTE it is left out, and the caller's next line says how many were.
 */
export class RefusalShare {
  readonly #whole = new RateLimit(WHOLE_PER_MINUTE);
  readonly #lines = new RateLimit(LINES_PER_MINUTE);
  readonly #omitted = new Map<string, number>();

  /** The event as it is to be written, or nothing. What ran, and what a person answered, is always written. */
  admit(event: AuditEvent, hasStarted: boolean): AuditEvent | undefined {
    const wasPutToSomeone = event.approval?.channel !== undefined;
    if ((event.outcome !== 'refused' && event.outcome !== 'asked') || wasPutToSomeone || hasStarted) return event;
    if (event.task !== undefined && event.task === event.call) return event;
    const caller = event.caller?.name ?? '';
    const omitted = this.#omitted.get(caller);
    if (this.#lines.take(caller) > 0) return void this.#omitted.set(caller, (omitted ?? 0) + 1);
    this.#omitted.delete(caller);
    const isWhole = this.#whole.take(caller) === 0;
    return isWhole
      ? { ...event, omitted }
      : { ...event, omitted, arguments: undefined, command: undefined, message: undefined };
  }
}
