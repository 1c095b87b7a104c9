// The stores, for a command that uses them without being a gateway.
import type { History } from '../audit/history.ts';
import { DEFAULT_LIMITS } from '../config/limits.ts';
import type { Config } from '../config/types.ts';
import { historyFileIn } from '../state/files/folder-history.ts';
import { FileHistory } from '../state/files/history.ts';
import { FileStores } from '../state/files/index.ts';
import type { Stores } from '../state/stores.ts';

export const storesIn = (stateDir: string): Stores => new FileStores(stateDir, DEFAULT_LIMITS);

export async function withHistory<T>(
  { store, audit, stateDir }: Config,
  work: (history: Pick<History, 'query'>) => Promise<T>,
): Promise<T> {
  if (!store) return work(new FileHistory(audit?.file ?? historyFileIn(stateDir)));
  const { withDatabase } = await import('./visit-database.ts');
  return withDatabase(store.postgres, ({ history }) => work(history));
}
