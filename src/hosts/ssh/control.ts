import { setTimeout as sleep } from 'node:timers/promises';
import { inTime } from '../../support/waiting.ts';
import type { Connection } from './connection.ts';
import { callFunction, type Reply } from './exchange.ts';
import { watchRequest } from './request.ts';

/** Longer than a follower's pause, so that the connection stays for as long as a task runs. */
const LINGER_MS = 2000;
/** A host tells news by the times of files, which a step of its clock can hide. */
const MAX_QUIET_MS = 60_000;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 5000;

interface PendingCall {
  readonly words: readonly string[];
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

interface Watcher {
  readonly id: string;
  wake(): void;
}

interface ControlOptions {
  /** Lends a connection without waiting for a turn. */
  borrow(work: (connection: Connection) => Promise<void>): Promise<void>;
  readonly closing: AbortSignal;
  /** How long the host may take to answer. */
  readonly answerMs: number;
}

/**
 * Follows and stops all the tasks on one host, over one connection that runs no command and so never waits behind one.
 * Between calls, the host itself waits for news of those tasks, and nothing is sent.
 */
export class Control {
  readonly #calls: PendingCall[] = [];
  readonly #watchers = new Set<Watcher>();
  #onChange = () => {};
  #isServing = false;

  constructor(private readonly options: ControlOptions) {}

  /** Calls one of the launcher's own functions. An urgent call goes before those that wait. */
  call(words: readonly string[], { isUrgent = false } = {}): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.#calls.splice(isUrgent ? 0 : this.#calls.length, 0, { words, resolve, reject });
      this.#changed();
    });
  }

  /** Resolves when a report of the task may say something new, when the link fails, or when `signal` aborts. */
  news(id: string, signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', wake);
        this.#watchers.delete(watcher);
        resolve();
      };
      const watcher = { id, wake };
      const timer = setTimeout(wake, MAX_QUIET_MS);
      signal?.addEventListener('abort', wake);
      this.#watchers.add(watcher);
      this.#changed();
    });
  }

  get #hasWork(): boolean {
    return this.#calls.length > 0 || this.#watchers.size > 0;
  }

  #changed(): void {
    if (this.#isServing) this.#onChange();
    else void this.#serve();
  }

  #nextChange(): Promise<void> {
    return new Promise((resolve) => {
      this.#onChange = resolve;
    });
  }

  /** Waits a little if there is no work. */
  async #linger(): Promise<void> {
    if (!this.#hasWork) await Promise.race([this.#nextChange(), sleep(LINGER_MS, undefined, { ref: false })]);
  }

  async #serve(): Promise<void> {
    const { borrow, closing } = this.options;
    this.#isServing = true;
    let retryMs = FIRST_RETRY_MS;
    while (this.#hasWork) {
      try {
        closing.throwIfAborted();
        await borrow((connection) => this.#serveOn(connection));
        retryMs = FIRST_RETRY_MS;
      } catch (error) {
        for (const { reject } of this.#calls.splice(0)) reject(error);
        for (const { wake } of this.#watchers) wake();
        await sleep(retryMs, undefined, { signal: closing }).catch(() => {});
        retryMs = Math.min(2 * retryMs, MAX_RETRY_MS);
        await this.#linger();
      }
    }
    this.#isServing = false;
  }

  async #serveOn(connection: Connection): Promise<void> {
    while (this.#hasWork && connection.isOpen) {
      const call = this.#calls.shift();
      if (call) await callFunction(connection, call.words, this.options.closing).then(call.resolve, call.reject);
      else await this.#watch(connection);
      if (connection.isOpen) await this.#linger();
    }
    if (!connection.isOpen) for (const { wake } of this.#watchers) wake();
  }

  /** Has the host wait for news, until there is some or there is other work. */
  async #watch(connection: Connection): Promise<void> {
    const answered = new Promise<string>((resolve) => {
      connection.listener = { answer: (_, text) => resolve(text), closed: () => resolve('') };
    });
    connection.send(watchRequest([...this.#watchers].map(({ id }) => id)));
    if ((await Promise.race([answered, this.#nextChange()])) === undefined) connection.send('!');
    const answer = await inTime(this.options.answerMs, answered);
    if (answer === undefined) return connection.kill();
    const ids = new Set(answer.split(' '));
    for (const { id, wake } of this.#watchers) if (ids.has(id)) wake();
  }
}
