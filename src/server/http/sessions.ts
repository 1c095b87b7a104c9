import type { IncomingMessage, ServerResponse } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import type { Audit } from '../../audit/audit.ts';
import type { Caller } from '../../catalog/context.ts';
import type { Limits } from '../../config/limits.ts';
import type { Log } from '../../support/log.ts';
import { timerMs } from '../../support/units.ts';
import { chooseToEvict } from '../eviction.ts';
import { Refusal } from '../http-error.ts';
import type { AnswerForm } from '../mcp/relay.ts';
import { whenClosed } from '../when-closed.ts';

const SESSION_NOT_FOUND = -32001;

export interface Session {
  readonly id: string;
  readonly kind: 'streamable' | 'sse';
  readonly caller: Caller;
  handle(req: IncomingMessage, res: ServerResponse, body: unknown, form?: AnswerForm): Promise<void>;
  /** Ends the session's streams and aborts its calls. */
  close(): Promise<void>;
}

interface Entry {
  readonly session: Session;
  openResponses: number;
  /** Those of the open responses that owe an answer, unlike a stream that only listens. */
  openPosts: number;
  expiry?: NodeJS.Timeout;
}

/** The open sessions. One is busy while it has a response open, and only idle ones expire. */
export class Sessions {
  readonly #entries = new Map<string, Entry>();
  /** Longest idle first. */
  readonly #idle = new Set<Entry>();
  readonly #limits: Limits;
  readonly #log: Log;
  readonly #audit: Audit;

  constructor(limits: Limits, log: Log, audit: Audit) {
    this.#limits = limits;
    this.#log = log;
    this.#audit = audit;
  }

  /** Adds a session that is busy until `res` closes. */
  add(session: Session, res: ServerResponse): void {
    if (this.#entries.size >= this.#limits.maxSessions) this.#makeRoom(session.caller, res);
    const entry = { session, openResponses: 0, openPosts: 0 };
    this.#entries.set(session.id, entry);
    this.#holdDuring(entry, res);
  }

  /** Finds the caller's session, and keeps it busy until `res` closes. */
  use(id: string, kind: Session['kind'], caller: Caller, res: ServerResponse): Session {
    const entry = this.#entries.get(id);
    const isAnothers = entry !== undefined && entry.session.caller.name !== caller.name;
    if (isAnothers) {
      const reason = `The session belongs to ${entry.session.caller.name}.`;
      this.#audit.record({ caller, kind: 'auth', outcome: 'refused', reason });
    }
    if (entry?.session.kind !== kind || isAnothers) {
      throw new Refusal(404, 'Session not found: it has ended or expired. Connect again.', SESSION_NOT_FOUND);
    }
    // A session acts with the roles that it began with.
    if (!isDeepStrictEqual(entry.session.caller.roles, caller.roles)) {
      void this.end(id, 'roles changed');
      throw new Refusal(404, 'The session has ended, as your roles have changed. Connect again.', SESSION_NOT_FOUND);
    }
    this.#holdDuring(entry, res);
    return entry.session;
  }

  async end(id: string, reason: string): Promise<void> {
    const entry = this.#entries.get(id);
    if (!entry) return;
    this.#entries.delete(id);
    this.#idle.delete(entry);
    clearTimeout(entry.expiry);
    this.#log.debug({ reason, open: this.#entries.size }, 'Session ended');
    await entry.session.close().catch((err: unknown) => this.#log.error({ err }, 'A session failed to close'));
  }

  async endWhere(matches: (caller: Caller) => boolean, reason: string): Promise<void> {
    const ending = [...this.#entries.values()].filter(({ session }) => matches(session.caller));
    await Promise.all(ending.map(({ session }) => this.end(session.id, reason)));
  }

  #makeRoom({ name }: Caller, res: ServerResponse): void {
    const cheapestFirst = [...new Set([...this.#idle, ...this.#entries.values()])].sort(
      (one, other) => one.openPosts - other.openPosts,
    );
    const pool = cheapestFirst.map(({ session, openResponses }) => ({
      id: session.id,
      owner: session.caller.name,
      isIdle: openResponses === 0,
    }));
    const evicted = chooseToEvict(pool, name);
    if (evicted) return void this.end(evicted.id, 'evicted');
    res.setHeader('Retry-After', '5');
    throw new Refusal(503, `All ${this.#entries.size} sessions are in use. Retry later, or raise limits.maxSessions.`);
  }

  #holdDuring(entry: Entry, res: ServerResponse): void {
    const { id } = entry.session;
    const isPost = res.req.method === 'POST';
    entry.openResponses++;
    if (isPost) entry.openPosts++;
    this.#idle.delete(entry);
    clearTimeout(entry.expiry);
    whenClosed(res, () => {
      if (isPost) entry.openPosts--;
      if (--entry.openResponses > 0 || !this.#entries.has(id)) return;
      this.#idle.add(entry);
      entry.expiry = setTimeout(() => this.end(id, 'expired'), timerMs(this.#limits.sessionIdleSeconds));
    });
  }
}
