import type { History } from '../audit/history.ts';
import { DEFAULT_LIMITS } from '../config/limits.ts';
import { databaseUrl } from '../config/store.ts';
import type { PostgresConfig } from '../config/types.ts';
import { historyFileIn } from '../state/files/folder-history.ts';
import { FileStores } from '../state/files/index.ts';
import { PostgresApprovalStore } from '../state/postgres/approvals.ts';
import { Database } from '../state/postgres/database.ts';
import { searchHistory } from '../state/postgres/history-search.ts';
import { importAuditFile, importOutput, importTasks, importTasksOnHosts } from '../state/postgres/import.ts';
import type { ApprovalStore } from '../state/stores.ts';

/** Copies files into the database. Each part gives its tally. */
const importerFor = (database: Database) => ({
  auditFile: (path: string) => importAuditFile(database, path),
  async stateFolder(stateDir: string) {
    const files = new FileStores(stateDir, DEFAULT_LIMITS);
    const history = await importAuditFile(database, historyFileIn(stateDir));
    const tasks = await importTasks(database, files);
    const output = await importOutput(database, files);
    return { history, tasks, output, tasksOnHosts: await importTasksOnHosts(database, tasks.onHosts) };
  },
});

export type Importer = ReturnType<typeof importerFor>;

export type { Tally } from '../state/postgres/import.ts';

interface Visit {
  readonly importer: Importer;
  readonly approvals: ApprovalStore;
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
      importer: importerFor(database),
      approvals: new PostgresApprovalStore(database),
      history: { query: (filter, signal) => searchHistory(database.query, filter, signal) },
    });
  } finally {
    clearInterval(keepAlive);
    await database.close();
  }
}
