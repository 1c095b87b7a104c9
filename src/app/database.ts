// The database, for a gateway and for the commands that use it. Loaded only for a config that has store.postgres.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { History } from '../audit/history.ts';
import type { Finding } from '../builtins/toolset.ts';
import { DEFAULT_LIMITS } from '../config/limits.ts';
import { databaseUrl } from '../config/store.ts';
import type { Config, PostgresConfig, ToolConfig } from '../config/types.ts';
import type { ApprovalStore } from '../state/approvals.ts';
import { historyFileIn } from '../state/files/folder-history.ts';
import { FileStores } from '../state/files/index.ts';
import { PostgresApprovalStore } from '../state/postgres/approvals.ts';
import { Database } from '../state/postgres/database.ts';
import { examineDatabase } from '../state/postgres/examine.ts';
import { searchHistory } from '../state/postgres/history-search.ts';
import { importAuditFile, importOutput, importTasks, importTasksOnHosts } from '../state/postgres/import.ts';
import { PostgresStores } from '../state/postgres/index.ts';
import { digestOf } from '../support/digest.ts';
import { messageOf } from '../support/errors.ts';
import type { Log } from '../support/log.ts';

function scriptOf({ command, origin }: ToolConfig): string | undefined {
  const path = resolve(origin.directory, String(command).trim());
  try {
    return statSync(path).isFile() ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** Where a replica listens or keeps its files does not count. */
export function revisionOf({ tools, builtins, approvals, profiles, roles }: Config): number {
  const meaning = [tools, tools.map(scriptOf), builtins, approvals, profiles, roles];
  const text = JSON.stringify(meaning, (key, value) => (key === 'origin' && value?.locate ? undefined : value));
  return Number.parseInt(digestOf(text).slice(0, 13), 16);
}

/** Makes this gateway one of those that share the database. */
export async function openDatabase(
  config: Config,
  postgres: PostgresConfig,
  log: Log,
  env?: NodeJS.ProcessEnv,
): Promise<PostgresStores> {
  const { stateDir, limits } = config;
  const stores = new PostgresStores({ ...postgres, url: databaseUrl(postgres, env), stateDir, limits, log });
  await stores.open();
  return stores;
}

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

interface DatabaseParts {
  readonly importer: Importer;
  readonly approvals: ApprovalStore;
  readonly history: Pick<History, 'query'>;
}

/** For a command that uses the database without being a gateway. */
export async function withDatabase<T>(
  postgres: PostgresConfig,
  work: (parts: DatabaseParts) => Promise<T>,
): Promise<T> {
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

export async function databaseFindings(postgres: PostgresConfig): Promise<Finding[]> {
  if (postgres.credential && !process.env.CREDENTIALS_DIRECTORY) {
    const message = 'Not checked: only the service is given the URL. Its /readyz says whether it reaches the database.';
    return [{ status: 'optional', message }];
  }
  try {
    const version = await examineDatabase(databaseUrl(postgres));
    const tables = version === 0 ? 'The first gateway will create its tables.' : `Its schema is version ${version}.`;
    return [{ status: 'ok', message: `The database answers. ${tables}` }];
  } catch (error) {
    return [{ status: 'missing', message: messageOf(error) }];
  }
}
