import type { AuditEvent } from '../audit/event.ts';
import type { Gateway } from '../calls/gateway.ts';
import { messageOf } from '../support/errors.ts';
import type { Log } from '../support/log.ts';

/** Not during the start itself. */
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 3_600_000;
/** A replica that dies tells nobody. */
const AMONG_REPLICAS_MS = 60_000;
const DAY_MS = 86_400_000;

interface SettlingOptions {
  readonly gateway: Gateway;
  readonly log: Log;
  readonly savedDays: number;
  readonly hasReplicas: boolean;
}

/** Finds out how the changes ended that a crash or a lost link left not known, and puts back those that are half made. */
export class Settling {
  readonly #closing = new AbortController();
  #timer: NodeJS.Timeout | undefined;
  #pauseMs = FIRST_PAUSE_MS;
  #hasLookedAtAll = false;

  constructor(private readonly options: SettlingOptions) {}

  /** Looks soon, and then less and less often for as long as any is left. */
  begin(): void {
    this.#pauseMs = FIRST_PAUSE_MS;
    this.#lookIn(FIRST_PAUSE_MS);
  }

  notice({ kind, outcome, change }: AuditEvent): void {
    const hasEnded = kind === 'tool' && outcome !== 'started';
    if (hasEnded && change?.parts.some(({ state }) => state === 'unknown')) this.begin();
  }

  close(): void {
    this.#closing.abort();
    clearTimeout(this.#timer);
  }

  #lookIn(ms: number): void {
    clearTimeout(this.#timer);
    if (!this.#closing.signal.aborted) this.#timer = setTimeout(() => this.#look(), ms).unref();
  }

  async #look(): Promise<void> {
    const { gateway, log, savedDays, hasReplicas } = this.options;
    const { history } = gateway.audit;
    const { signal } = this.#closing;
    if (!history || !gateway.catalog.tools.some(({ journal }) => journal)) return;
    const since = new Date(Date.now() - (this.#hasLookedAtAll ? 1 : savedDays) * DAY_MS);
    const { settleSince } = await import('../calls/changes/settling.ts');
    const left = await settleSince(history, since, gateway, signal).catch((error) => {
      if (!signal.aborted) log.warn({ cause: messageOf(error) }, 'Cannot look for changes that were cut short');
      return 1;
    });
    this.#hasLookedAtAll = left === 0;
    this.#pauseMs = Math.min(2 * this.#pauseMs, hasReplicas ? AMONG_REPLICAS_MS : LONGEST_PAUSE_MS);
    if (left > 0 || hasReplicas) this.#lookIn(this.#pauseMs);
  }
}
