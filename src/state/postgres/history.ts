import {
  type AuditLine,
  type History,
  type HistoryEntry,
  type HistoryFilter,
  isUnderWay,
} from '../../audit/history.ts';
import type { Database } from './database.ts';
import { type Envelope, insertLines, repeatCounter } from './history-rows.ts';
import { searchHistory } from './history-search.ts';
import { Outbox } from './outbox.ts';

const PRUNE_BATCH = 10_000;
const DAY_MS = 24 * 3600 * 1000;
/** A clock that is this close to the database's counts as right. */
const CLOCK_TOLERANCE_MS = 1000;

/** Nothing for a line that a power cut has damaged. */
function envelopeIn(text: string): Envelope[] {
  try {
    return [JSON.parse(text)];
  } catch {
    return [];
  }
}

export class PostgresHistory implements History {
  readonly #outbox: Outbox;
  readonly #repeatOf = repeatCounter();
  #place = 0;
  /** What to add to this machine's time to get the database's. */
  #clockErrorMs = 0;
  #sending: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    outboxFolder: string,
    private readonly writer: string,
  ) {
    this.#outbox = new Outbox(outboxFolder, writer);
  }

  /** Resolves once the line is safe on this machine. `flush` takes it to the database. */
  async append(line: AuditLine): Promise<void> {
    this.#place = Math.max(this.#place + 1, Date.parse(line.time) * 1000);
    const repeat = this.#repeatOf(line, JSON.stringify(line));
    const envelope: Envelope = { line, writer: this.writer, repeat, place: this.#place };
    const isOnDisk = this.#outbox.add(JSON.stringify(envelope));
    // A change does not start on the strength of a line that would go with this process.
    if (!isOnDisk && line.changes && isUnderWay(line)) await this.flush();
  }

  async *query(filter: HistoryFilter, signal?: AbortSignal): AsyncGenerator<HistoryEntry> {
    await this.flush();
    yield* searchHistory(this.database.query, filter, signal);
  }

  /** Resolves once the database has every line so far. */
  flush(): Promise<void> {
    const store = async (lines: readonly string[]) =>
      void (await insertLines(this.database, this.#byDatabaseClock(lines.flatMap(envelopeIn))));
    const sent = this.#sending.then(() => {
      this.database.presence.requireConnection();
      return this.#outbox.empty(store);
    });
    this.#sending = sent.catch(() => {});
    return sent;
  }

  /** In batches, so that no statement runs long. */
  async prune(days: number): Promise<void> {
    const before = Math.round(this.database.presence.now() - days * DAY_MS) * 1000;
    for (let count = PRUNE_BATCH; count === PRUNE_BATCH; ) {
      const removed = await this.database.query(
        `delete from sysgate_history
        where serial = any(array(select serial from sysgate_history where place < $1 order by place limit $2)) returning 1`,
        [before, PRUNE_BATCH],
      );
      count = removed.length;
    }
  }

  /** No line is dated in the future, even one that was written before this machine's clock was put right. */
  #byDatabaseClock(envelopes: readonly Envelope[]): Envelope[] {
    const now = this.database.presence.now();
    const errorMs = now - Date.now();
    if (Math.abs(errorMs - this.#clockErrorMs) > CLOCK_TOLERANCE_MS) this.#clockErrorMs = errorMs;
    const latest = now + CLOCK_TOLERANCE_MS;
    return envelopes.map((envelope) => ({
      ...envelope,
      timeMs: Math.min(Date.parse(envelope.line.time) + this.#clockErrorMs, latest),
      place: Math.min(envelope.place + this.#clockErrorMs * 1000, latest * 1000),
    }));
  }
}
