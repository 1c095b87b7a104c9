import { MAX_SESSIONS_PER_OWNER, type Session, type SessionStore } from '../../catalog/sessions.ts';

const hasExpired = ({ expiresAt }: Session) => expiresAt <= Date.now();

export class MemorySessions implements SessionStore {
  /** Oldest first. */
  readonly #sessions = new Map<string, Session>();

  async put(key: string, session: Session): Promise<void> {
    this.#sessions.set(key, session);
    const all = [...this.#sessions];
    const surplus = all.filter(([, { owner }]) => owner === session.owner).slice(0, -MAX_SESSIONS_PER_OWNER);
    const expired = all.filter(([, other]) => hasExpired(other));
    for (const [ended] of [...surplus, ...expired]) this.#sessions.delete(ended);
  }

  async get(key: string): Promise<Session | undefined> {
    const session = this.#sessions.get(key);
    return session && !hasExpired(session) ? session : undefined;
  }

  async remove(key: string): Promise<void> {
    this.#sessions.delete(key);
  }
}
