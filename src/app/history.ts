import type { History } from '../audit/history.ts';
import type { Keeping } from '../audit/trail.ts';
import type { Config } from '../config/types.ts';
import { FolderHistory } from '../state/files/folder-history.ts';
import { FileHistory } from '../state/files/history.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Storage } from './stores.ts';

function openAuditFile(path: string): History {
  const history = new FileHistory(path);
  try {
    history.create();
  } catch (error) {
    throw new UserError(
      `Cannot write the audit file (${messageOf(error)}). Set audit.file to a path that this user can write.`,
    );
  }
  return history;
}

const withCopyIn = (file: History, database: History): History => ({
  append: async (line) => void (await Promise.all([database.append(line), file.append(line)])),
  query: (filter, signal) => database.query(filter, signal),
});

/** In the database and the audit file, where the config names them, or else in the state folder if there is one. */
export function openHistory({ audit, stateDir, limits }: Config, { replicas, folder }: Storage): Keeping | undefined {
  const outputBytes = audit?.outputBytes;
  const file = audit?.file ? openAuditFile(audit.file) : undefined;
  if (replicas) {
    return { history: file ? withCopyIn(file, replicas.history) : replicas.history, label: 'history', outputBytes };
  }
  if (file) return { history: file, label: 'audit file', outputBytes };
  return folder && { history: new FolderHistory(stateDir, limits.maxHistoryBytes), label: 'history', outputBytes };
}
