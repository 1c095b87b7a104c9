import type { History } from '../../audit/history.ts';
import { databaseUrl } from '../../config/store.ts';
import type { PostgresConfig } from '../../config/types.ts';
import { PostgresApprovalStore } from '../../state/postgres/approvals.ts';
import { Database } from '../../state/postgres/database.ts';
import { searchHistory } from '../../state/postgres/history-search.ts';

interface Visit {
  readonly database: Database;
  readonly approvals: PostgresApprovalStore;
  readonly history: Pick<History, 'query'>;
}

/** For a command that uses the database without being a gateway. */
export async function withDatabase<T>(postgres: PostgresConfig, work: (visit: Visit) => Promise<T>): Promise<T> {
  const database = new Database({ url: databaseUrl(postgres), graceSeconds: postgres.graceSeconds });
  // Keeps the process alive during an outage, when no connection is open and the database's own timers do not.
  const keepAlive = setInterval(() => {}, 1000);
  try {
    await database.presence.open();
    return await work({
      database,
      approvals: new PostgresApprovalStore(database),
      history: { query: (filter, signal) => searchHistory(database.query, filter, signal) },
    });
  } finally {
    clearInterval(keepAlive);
    await database.close();
  }
}
