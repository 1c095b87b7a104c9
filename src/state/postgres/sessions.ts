import { MAX_SESSIONS_PER_OWNER, type Session, type SessionStore } from '../../catalog/sessions.ts';
import { digestOf } from '../../support/digest.ts';
import type { Query } from './database.ts';

export class PostgresSessions implements SessionStore {
  constructor(private readonly query: Query) {}

  async put(key: string, session: Session): Promise<void> {
    const owner = digestOf(session.owner);
    await this.query(
      "insert into sysgate_sessions (key, owner, session, expires_at) values ($1, $2, $3, now() + $4 * interval '1 ms')",
      [key, owner, JSON.stringify(session), session.expiresAt - Date.now()],
    );
    await this.query(
      `delete from sysgate_sessions
      where key in (select key from sysgate_sessions where owner = $1 order by serial desc offset $2)`,
      [owner, MAX_SESSIONS_PER_OWNER],
    );
  }

  async get(key: string): Promise<Session | undefined> {
    const [row] = await this.query<{ session: string }>(
      'select session from sysgate_sessions where key = $1 and expires_at > now()',
      [key],
    );
    return row && JSON.parse(row.session);
  }

  async remove(key: string): Promise<void> {
    await this.query('delete from sysgate_sessions where key = $1', [key]);
  }

  async prune(): Promise<void> {
    await this.query('delete from sysgate_sessions where expires_at < now()');
  }
}
