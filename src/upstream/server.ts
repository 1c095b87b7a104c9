// One of `mcpServers`, through all its starts and ends. It lasts across the reloads that leave its entry's process alone.
//
//   idle ──► starting ──► running ──► idle, or failed        A call starts one that is idle or has failed.
//                └──────► failed
import { isDeepStrictEqual } from 'node:util';
import { errorResult, textOf } from '../catalog/content.ts';
import { withSandboxNotes } from '../output/sandbox/notes.ts';
import { UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { inTime, unlessAborted } from '../support/waiting.ts';
import type { Connection, Send, Sender } from './connection.ts';
import { WaitingExchanges } from './exchange.ts';
import { faultText, NotDelivered } from './faults.ts';
import type { Lists } from './lists.ts';
import type { ServerPlan } from './plan.ts';

const START_SECONDS = 60;
/** How long a client's list waits for a server that has never been listed. */
const FIRST_LIST_MS = 10_000;
/** A server that was started only to be listed is stopped after this. */
const UNUSED_MS = 30_000;
const LISTS_FRESH_MS = 24 * 3600 * 1000;
const RELIST_REST_MS = 1000;
const FIRST_RETRY_MS = 5000;
const MAX_RETRY_MS = 300_000;

/** What is kept of a server between runs of the gateway. */
export interface Notes {
  readonly lists?: Lists;
  readonly listedAt?: number;
  readonly lastError?: { readonly time: string; readonly message: string };
  /** It let a client wait in vain for its first list, so none waits for it again. */
  readonly wasLate?: boolean;
}

export interface NoteFile {
  read(): Notes;
  write(notes: Notes): void;
}

export interface ServerStatus extends Pick<Notes, 'lastError'> {
  readonly name: string;
  readonly state: 'idle' | 'starting' | 'running' | 'failed';
}

export interface ServerEvents {
  readonly log: Log;
  onNewLists(): void;
}

export class Server {
  readonly waiting = new WaitingExchanges();
  #notes: Notes;
  #state: ServerStatus['state'] = 'idle';
  #starting: Promise<Connection> | undefined;
  #connection: Connection | undefined;
  #events: ServerEvents | undefined;
  #isUsed = false;
  #relisting: 'no' | 'yes' | 'and again' = 'no';
  readonly #removal = new AbortController();

  constructor(
    public plan: ServerPlan,
    private readonly file: NoteFile,
  ) {
    this.#notes = file.read();
  }

  /** The latest that it gave, even if it has failed since. */
  get lists(): Lists | undefined {
    return this.#notes.lists;
  }

  get status(): ServerStatus {
    return { name: this.plan.entry.name, state: this.#state, lastError: this.#notes.lastError };
  }

  /** Called once its config is in force. Gives a promise where a client's list should wait for this server's. */
  begin(events: ServerEvents): Promise<void> | undefined {
    this.#events = events;
    const { lists, listedAt = 0, wasLate } = this.#notes;
    if (lists && Date.now() - listedAt < LISTS_FRESH_MS) return undefined;
    const listing = this.#listUnasked(FIRST_RETRY_MS).then(() => true);
    if (lists || wasLate) return undefined;
    return inTime(FIRST_LIST_MS, listing).then((isDone) => (isDone ? undefined : this.#note({ wasLate: true })));
  }

  /** Starts it unless it runs, and reads its lists. */
  connect(): Promise<Connection> {
    this.#starting ??= this.#start();
    return this.#starting;
  }

  /** `vet` sees the lists of the session that would get the request, and throws to keep it back. */
  async request<Result>(send: Send<Result>, sender: Sender, vet?: (lists: Lists | undefined) => void): Promise<Result> {
    this.#isUsed = true;
    const attempt = async () => {
      const connection = await unlessAborted(this.#currentConnection(), sender.signal);
      vet?.(this.lists);
      return connection.request(send, sender, this.plan.entry.timeoutSeconds);
    };
    return attempt().catch((error) => (error instanceof NotDelivered ? attempt() : Promise.reject(error)));
  }

  async close(): Promise<void> {
    this.#removal.abort();
    await this.#starting?.catch(() => {});
    await this.#connection?.close();
  }

  /** A replaced secret counts from the first call that finds the server idle. */
  async #currentConnection(): Promise<Connection> {
    const running = this.#connection;
    if (running?.isIdle && !isDeepStrictEqual(running.variables, this.plan.variables())) await running.close();
    return this.connect();
  }

  async #start(): Promise<Connection> {
    this.#state = 'starting';
    const late = AbortSignal.timeout(START_SECONDS * 1000);
    const signal = AbortSignal.any([late, this.#removal.signal]);
    const { Connection } = await import('./connection.ts');
    let connection: Connection | undefined;
    try {
      signal.throwIfAborted();
      connection = new Connection(this.plan, this.plan.variables(), () => void this.#relist());
      await connection.open(signal);
      await this.#list(connection, signal);
    } catch (error) {
      const fault = late.aborted ? `it did not answer within ${START_SECONDS} s` : connection?.explain(error);
      void connection?.close();
      throw this.#failedStart(fault ?? faultText(error));
    }
    this.#state = 'running';
    this.#connection = connection;
    void connection.closed.then((fault) => this.#ended(fault && faultText(fault)));
    return connection;
  }

  #failedStart(fault: string): UserError {
    const { entry, place } = this.plan;
    const isRemoved = this.#removal.signal.aborted;
    const { sandbox } = place;
    const explained = sandbox ? textOf(withSandboxNotes(errorResult(fault), { sandbox, lacks: [] })) : fault;
    this.#ended(isRemoved ? undefined : explained);
    const why = isRemoved ? 'it has been changed or removed in the config' : explained;
    return new UserError(`Nothing was run, since the MCP server "${entry.name}" is not available: ${why}`);
  }

  #ended(fault: string | undefined): void {
    this.#starting = this.#connection = undefined;
    this.#state = fault ? 'failed' : 'idle';
    if (!fault) return;
    this.#events?.log.warn({ server: this.plan.entry.name }, `An MCP server failed: ${fault}`);
    this.#note({ lastError: { time: new Date().toISOString(), message: fault } });
  }

  async #list({ client }: Connection, signal: AbortSignal): Promise<void> {
    const lists = await (await import('./lists.ts')).readLists(client, signal);
    const isNew = JSON.stringify(lists) !== JSON.stringify(this.lists);
    this.#note({ listedAt: Date.now(), wasLate: undefined, ...(isNew && { lists }) });
    if (isNew) this.#events?.onNewLists();
  }

  /** However often a server announces a change, its lists are read at most once a second. */
  async #relist(): Promise<void> {
    const isBusy = this.#relisting !== 'no';
    this.#relisting = isBusy ? 'and again' : 'yes';
    if (isBusy) return;
    // If this fails it keeps its last lists.
    await this.#starting?.then((connection) => this.#list(connection, this.#removal.signal)).catch(() => {});
    setTimeout(() => {
      const isDue = this.#relisting === 'and again';
      this.#relisting = 'no';
      if (isDue) void this.#relist();
    }, RELIST_REST_MS).unref();
  }

  /** With no lists there is no tool whose call could start it, so it is tried again by the clock. */
  async #listUnasked(retryMs: number): Promise<void> {
    try {
      const connection = await this.connect();
      setTimeout(() => this.#isUsed || connection.close(), UNUSED_MS).unref();
    } catch {
      if (this.lists || this.#removal.signal.aborted) return;
      setTimeout(() => this.#listUnasked(Math.min(2 * retryMs, MAX_RETRY_MS)), retryMs).unref();
    }
  }

  #note(changes: Notes): void {
    this.#notes = { ...this.#notes, ...changes };
    this.file.write(this.#notes);
  }
}
