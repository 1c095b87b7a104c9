// The one connection that a process holds open. On it, the process hears of changes to tasks. A gateway also shows
// there that it is alive: it holds an advisory lock, and writes the time. A killed gateway's lock goes with its
// connection. So does that of one which is paused or cut off, since the server ends a connection that stays silent.
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { UserError } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import { inTime } from '../../support/waiting.ts';
import { connectToPrimary, setTimeouts } from './connect.ts';
import { cannotUse, DatabaseDown, mayPass, reasonOf } from './errors.ts';
import { CHANGES_CHANNEL, LOCKS, migrate } from './schema.ts';
import type { Server, Way } from './servers.ts';

const BEAT_MS = 1000;
const RECONNECT_MS = 250;

/** A gateway, as the others know it. */
export interface Replica {
  readonly id: string;
  readonly folder: string;
  readonly process: string;
}

interface PresenceOptions {
  readonly servers: readonly Server[];
  readonly silenceMs: number;
  readonly log?: Log;
  /** Absent for a command that only visits. */
  readonly member?: Replica;
  /** Called with the server that was found, which after a failover is another. */
  onConnect(way: Way): void;
}

export class Presence {
  /** Why there is no connection, while there is none. */
  whyDown: string | undefined = 'not connected yet';
  /** Set when a reading failed. Every watcher is then told to look again. */
  mayHaveMissed = false;
  /** Set while the database answers, but is one that this sysgate refuses, as for a newer schema. */
  #refusal: string | undefined;
  #connectedAt = 0;
  /** The database's time when `performance.now()` was 0. */
  #clockOrigin: number | undefined;
  #client: pg.Client | undefined;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #closing = new AbortController();

  constructor(private readonly options: PresenceOptions) {}

  get connectedForMs(): number {
    return this.whyDown ? 0 : performance.now() - this.#connectedAt;
  }

  /** The database's time, in milliseconds since 1970. This machine's clock counts only until the first connection. */
  now(): number {
    return this.#clockOrigin === undefined ? Date.now() : Math.round(this.#clockOrigin + performance.now());
  }

  /** A gateway also starts while the database is down. A fault that will not pass by itself throws. */
  async open(): Promise<void> {
    try {
      await this.#connect();
    } catch (error) {
      if (error instanceof UserError) throw error;
      if (!this.options.member || !mayPass(error)) throw cannotUse(error);
      this.#noteDown(error);
    }
    void this.#keepUp();
  }

  requireConnection(): void {
    if (this.whyDown) throw new DatabaseDown(this.whyDown, this.#refusal);
  }

  watch(id: string, onChange: () => void): () => void {
    this.#changes.on(`task ${id}`, onChange);
    return () => this.#changes.off(`task ${id}`, onChange);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const client = this.#client;
    this.#client = undefined;
    this.whyDown = 'the server is stopping';
    if (client) await inTime(BEAT_MS, client.end());
  }

  async #connect(): Promise<void> {
    const { servers, silenceMs, member } = this.options;
    // No limit on a statement here, since a migration may take long.
    const { client, way } = await connectToPrimary(servers);
    client.on('error', (error) => this.#lose(client, error));
    client.on('notification', ({ payload }) => this.#changes.emit(`task ${payload}`));
    try {
      await migrate(client);
      await setTimeouts(client, { idle_session_timeout: silenceMs });
      await client.query(`listen ${CHANGES_CHANNEL}`);
      if (member) await this.#beat(client, true);
      this.#closing.signal.throwIfAborted();
    } catch (error) {
      void client.end();
      throw error;
    }
    this.options.onConnect(way);
    this.#client = client;
    this.#connectedAt = performance.now();
    this.whyDown = undefined;
    this.#refusal = undefined;
    this.#tellAll();
  }

  /** Adds the gateway's row again if the others have given it up. The lock is shared: its old connection may linger. */
  async #beat(client: pg.Client, isFirst = false): Promise<void> {
    const { member } = this.options;
    const clock = await client.query<{ ms: number }>('select extract(epoch from now())::float8 * 1000 as ms');
    this.#clockOrigin = Number(clock.rows[0]?.ms) - performance.now();
    if (!member) return;
    const { rowCount } = await client.query('update sysgate_replicas set seen_at = now() where id = $1', [member.id]);
    if (rowCount && !isFirst) return;
    await client.query(
      `with own as (
        insert into sysgate_replicas (id, folder, process) values ($1, $2, $3)
        on conflict (id) do update set seen_at = now() returning number
      ) select pg_advisory_lock_shared($4, number) from own`,
      [member.id, member.folder, member.process, LOCKS.replica],
    );
  }

  async #keepUp(): Promise<void> {
    const { signal } = this.#closing;
    for (;;) {
      await sleep(this.#client ? BEAT_MS : RECONNECT_MS, undefined, { signal, ref: false }).catch(() => {});
      if (signal.aborted) return;
      await (this.#client ? this.#check(this.#client) : this.#reconnect());
    }
  }

  async #check(client: pg.Client): Promise<void> {
    try {
      const answered = this.#beat(client).then(() => true);
      if (!(await inTime(this.options.silenceMs, answered))) throw new Error('it does not answer');
      if (this.mayHaveMissed) this.#tellAll();
    } catch (error) {
      this.#lose(client, error);
    }
  }

  async #reconnect(): Promise<void> {
    try {
      await this.#connect();
      this.options.log?.info({}, 'The database is back');
    } catch (error) {
      if (!this.#closing.signal.aborted) this.#noteDown(error);
    }
  }

  #lose(client: pg.Client, error: unknown): void {
    if (client !== this.#client) return;
    this.#client = undefined;
    void client.end();
    this.#noteDown(error);
  }

  #noteDown(error: unknown): void {
    const cause = reasonOf(error);
    if (cause !== this.whyDown) this.options.log?.warn({ cause }, 'Cannot reach the database. Plain calls go on');
    this.whyDown = cause;
    this.#refusal = error instanceof UserError ? error.message : undefined;
  }

  #tellAll(): void {
    this.mayHaveMissed = false;
    for (const event of this.#changes.eventNames()) this.#changes.emit(event);
  }
}
