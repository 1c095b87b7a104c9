// The one place that chooses where things are kept: in a database, in the state folder and the audit file, or in memory.
import { existsSync } from 'node:fs';
import type { History } from '../audit/history.ts';
import type { Shared } from '../calls/shared.ts';
import type { SessionStore } from '../catalog/sessions.ts';
import { DEFAULT_LIMITS } from '../config/limits.ts';
import type { Config } from '../config/types.ts';
import type { ApprovalStore } from '../state/approvals.ts';
import { createStateFolder, isDiskFull } from '../state/files/folder.ts';
import { FolderHistory, historyFileIn } from '../state/files/folder-history.ts';
import { FileHistory } from '../state/files/history.ts';
import { FileStores } from '../state/files/index.ts';
import { MemoryApprovalStore } from '../state/memory/approvals.ts';
import { memoryStores } from '../state/memory/index.ts';
import { MemorySessions } from '../state/memory/sessions.ts';
import type { Stores } from '../state/stores.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { isWithin } from '../support/paths.ts';

export interface Storage {
  readonly stores: Stores;
  /** Absent with neither a database, an audit file nor a state folder. */
  readonly history?: History;
  /** The console's sign-ins. */
  readonly sessions: SessionStore;
  /** For the requests that only this process may answer. */
  readonly privateApprovals: ApprovalStore;
  /** Where this machine's keepers record their commands. Absent without a state folder. */
  readonly folder?: FileStores;
  readonly replicas?: {
    readonly shared: Shared;
    /** The same number on every replica whose config gives a call the same meaning. */
    revisionOf(config: Config): number;
  };
}

/** For whoever only looks at a config. Nothing is written. */
export const inMemory = (): Storage => ({
  stores: memoryStores(),
  sessions: new MemorySessions(),
  privateApprovals: new MemoryApprovalStore(),
});

function openAuditFile(path: string, stateDir: string): History {
  const history = new FileHistory(path, stateDir);
  try {
    if (isWithin(stateDir, path)) createStateFolder(stateDir);
    history.create();
  } catch (error) {
    throw new UserError(
      `Cannot write the audit file (${messageOf(error)}). Set audit.file to a path that this user can write.`,
    );
  }
  return history;
}

function openStateFolder({ stateDir, limits }: Config, log: Log): FileStores | undefined {
  try {
    createStateFolder(stateDir);
  } catch (error) {
    // A disk that is full now may have room later.
    if (!isDiskFull(error) || !existsSync(stateDir)) {
      log.warn(
        { stateDir, cause: messageOf(error) },
        'The state folder is not writable, so tasks will not last past this process, and changes need an audit.file. Set stateDir to one that is',
      );
      return undefined;
    }
  }
  return new FileStores(stateDir, limits);
}

const withCopyIn = (file: History, database: History): History => ({
  append: async (line) => void (await Promise.all([database.append(line), file.append(line)])),
  query: (filter, signal) => database.query(filter, signal),
});

export async function openStorage(config: Config, log: Log, env?: NodeJS.ProcessEnv): Promise<Storage> {
  const { store, audit, stateDir, limits } = config;
  // First, since the audit file may lie in it.
  const folder = store ? undefined : openStateFolder(config, log);
  const auditFile = audit?.file ? openAuditFile(audit.file, stateDir) : undefined;
  if (store) {
    const { openDatabase, revisionOf } = await import('./database.ts');
    const stores = await openDatabase(config, store.postgres, log, env);
    return {
      ...inMemory(),
      stores,
      history: auditFile ? withCopyIn(auditFile, stores.history) : stores.history,
      sessions: stores.sessions,
      folder: stores.local,
      replicas: { shared: stores, revisionOf },
    };
  }
  if (!folder) return { ...inMemory(), history: auditFile };
  const history = auditFile ?? new FolderHistory(stateDir, limits.maxHistoryBytes);
  return { ...inMemory(), stores: folder, folder, history };
}

/** For a command that uses a state folder without being a gateway. */
export const storesIn = (stateDir: string): Stores => new FileStores(stateDir, DEFAULT_LIMITS);

/** For a command that reads the history without being a gateway. */
export async function withHistory<T>(
  { store, audit, stateDir }: Config,
  work: (history: Pick<History, 'query'>) => Promise<T>,
): Promise<T> {
  if (!store) return work(new FileHistory(audit?.file ?? historyFileIn(stateDir), stateDir));
  const { withDatabase } = await import('./database.ts');
  return withDatabase(store.postgres, ({ history }) => work(history));
}
