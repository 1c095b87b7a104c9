import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import type { Log } from '../../support/log.ts';
import { inTime } from '../../support/waiting.ts';
import { Client, setTimeouts } from './connect.ts';
import { DatabaseDown, explained } from './errors.ts';
import { Presence, type Replica } from './presence.ts';
import { serversOf, type Way } from './servers.ts';

const POOL_SIZE = 8;
const STATEMENT_MS = 30_000;
/** How much longer a server that has gone silent is waited for. */
const ANSWER_MS = 10_000;
const RETRY_MS = 250;
const CLOSE_MS = 1000;

/** Runs one statement, and gives its rows. Values are only ever passed as parameters. */
export type Query = <Row extends object = object>(text: string, values?: readonly unknown[]) => Promise<Row[]>;

interface DatabaseOptions {
  readonly url: string;
  /** How long a gateway may be without a connection before it counts as gone. */
  readonly graceSeconds: number;
  readonly member?: Replica;
  readonly log?: Log;
}

/** Every failure is a UserError. While the database is known to be down, a request fails at once. */
export class Database {
  readonly presence: Presence;
  readonly graceMs: number;
  /** Empty until the first connection, and no request gets this far before that. */
  #pool = new pg.Pool();
  #isClosed = false;

  constructor({ url, graceSeconds, member, log }: DatabaseOptions) {
    this.graceMs = graceSeconds * 1000;
    const onConnect = (way: Way) => {
      void this.#pool.end();
      this.#pool = this.#newPool(way);
    };
    this.presence = new Presence({ servers: serversOf(url), silenceMs: 3 * this.graceMs, member, log, onConnect });
  }

  readonly query: Query = (text, values) => this.#withClient((query) => query(text, values));

  /** With `lock`, no other process has a transaction with that lock meanwhile. */
  transaction<T>(work: (query: Query) => Promise<T>, lock?: number): Promise<T> {
    return this.#withClient(async (query) => {
      await query('begin');
      try {
        if (lock) await query('select pg_advisory_xact_lock($1, 0)', [lock]);
        const result = await work(query);
        await query('commit');
        return result;
      } catch (error) {
        if (!(error instanceof DatabaseDown)) await query('rollback');
        throw error;
      }
    });
  }

  /** Repeats `work` until the database has taken it, or this is closed. So doing it twice must do no harm. */
  async persist<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof DatabaseDown) || this.#isClosed) throw error;
      }
      await sleep(RETRY_MS);
    }
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    await this.presence.close();
    await inTime(CLOSE_MS, this.#pool.end());
  }

  #newPool(way: Way): pg.Pool {
    // A gateway that is paused in a transaction holds the others up for no longer than the grace.
    const timeouts = { statement_timeout: STATEMENT_MS, idle_in_transaction_session_timeout: this.graceMs };
    const onConnect = (client: pg.ClientBase) => setTimeouts(client, timeouts);
    const pool = new pg.Pool({ ...way, Client, onConnect, max: POOL_SIZE, query_timeout: STATEMENT_MS + ANSWER_MS });
    // A broken connection fails its next statement, which is where that is dealt with.
    return pool.on('error', () => {});
  }

  async #withClient<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const { presence } = this;
    presence.requireConnection();
    let hasFailed = false;
    const fail = (error: unknown): never => {
      hasFailed = true;
      presence.mayHaveMissed = true;
      throw explained(error);
    };
    const client = await this.#pool.connect().catch(fail);
    try {
      return await work(async (text, values = []) => (await client.query(text, [...values]).catch(fail)).rows);
    } finally {
      client.release(hasFailed);
    }
  }
}
