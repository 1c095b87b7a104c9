// Rate limits that hold across replicas. The database has each caller's allowance, and a replica draws turns from it a
// few at a time, so most calls need no round trip. While the database is down or slow, each replica counts by itself.
import { digestOf } from '../../support/digest.ts';
import { RateLimit } from '../../support/rate-limit.ts';
import { inTime } from '../../support/waiting.ts';
import type { Query } from './database.ts';

/** One draw takes this part of a minute's allowance, and at least one turn. */
const DRAWN_SHARE = 0.02;
const MAX_DRAWN = 1000;
const PATIENCE_MS = 1000;
/** After a draw has failed, calls do not wait for another for this long. */
const REST_MS = 2000;

// As in RateLimit, `whole_at` is when the allowance is whole again. $2 is the turns wanted, $3 the seconds for each.
const NOW = 'extract(epoch from now())::float8';
const FROM = `greatest(old.whole_at, ${NOW})`;
const GRANTED = `greatest(0, least($2, floor((${NOW} + 60.0001 - ${FROM}) / $3)))`;
const DRAW = `insert into sysgate_allowances as old values ($1, ${NOW} + $2::int * $3::float8, $2)
  on conflict (key) do update set whole_at = ${FROM} + ${GRANTED} * $3, granted = ${GRANTED}
  returning granted, whole_at + $3 - 60 - ${NOW} as seconds_to_next`;

interface Account {
  turns: number;
  refusedUntil: number;
  drawing?: Promise<void>;
}

export class PostgresAllowances {
  readonly #accounts = new Map<string, Account>();
  readonly #alone: RateLimit;
  #restsUntil = 0;

  constructor(
    private readonly query: Query,
    private readonly perMinute: number,
  ) {
    this.#alone = new RateLimit(perMinute);
  }

  async take(key: string): Promise<number> {
    if (this.perMinute === 0) return 0;
    const account = this.#accounts.get(key) ?? { turns: 0, refusedUntil: 0 };
    this.#accounts.set(key, account);
    while (account.turns === 0) {
      const now = performance.now();
      if (now < account.refusedUntil) return Math.ceil((account.refusedUntil - now) / 1000);
      if (now < this.#restsUntil) return this.#alone.take(key);
      account.drawing ??= this.#draw(key, account);
      await account.drawing;
    }
    account.turns--;
    // So that an outage does not begin with a whole allowance.
    this.#alone.take(key);
    return 0;
  }

  async prune(): Promise<void> {
    this.#accounts.clear();
    await this.query(`delete from sysgate_allowances where whole_at < ${NOW}`);
  }

  async #draw(key: string, account: Account): Promise<void> {
    const wanted = Math.min(MAX_DRAWN, Math.ceil(this.perMinute * DRAWN_SHARE));
    const values = [digestOf(key), wanted, 60 / this.perMinute];
    const drawn = this.query<{ granted: number; seconds_to_next: number }>(DRAW, values).catch(() => []);
    const [row] = (await inTime(PATIENCE_MS, drawn)) ?? [];
    account.drawing = undefined;
    if (!row) this.#restsUntil = performance.now() + REST_MS;
    else if (row.granted > 0) account.turns += row.granted;
    else account.refusedUntil = performance.now() + row.seconds_to_next * 1000;
  }
}
