// The one place that chooses where a gateway keeps things: in a database, in the state folder, or in memory.
import { existsSync } from 'node:fs';
import type { History } from '../audit/history.ts';
import type { Shared } from '../calls/shared.ts';
import type { Config } from '../config/types.ts';
import { createStateFolder, isDiskFull } from '../state/files/folder.ts';
import { FileStores } from '../state/files/index.ts';
import { memoryStores } from '../state/memory/index.ts';
import type { Stores } from '../state/stores.ts';
import { messageOf } from '../support/errors.ts';
import type { Log } from '../support/log.ts';

/** What a gateway has in common with its replicas, besides the stores. */
export interface Replicas {
  readonly shared: Shared;
  readonly history: History;
  /** The same number on every replica whose config gives a call the same meaning. */
  revisionOf(config: Config): number;
}

export interface Storage {
  readonly stores: Stores;
  /** Where this machine's keepers record their commands. Absent without a state folder. */
  readonly folder?: FileStores;
  readonly replicas?: Replicas;
}

/** For whoever only looks at a config, and for a gateway with no state folder. Nothing is written. */
export const inMemory = (): Storage => ({ stores: memoryStores() });

export async function openStorage(config: Config, log: Log, env?: NodeJS.ProcessEnv): Promise<Storage> {
  const { store, stateDir, limits } = config;
  if (store) return (await import('./replica.ts')).joinReplicas(config, store.postgres, log, env);
  try {
    createStateFolder(stateDir);
  } catch (error) {
    // A disk that is full now may have room later.
    if (!isDiskFull(error) || !existsSync(stateDir)) {
      log.warn(
        { stateDir, cause: messageOf(error) },
        'The state folder is not writable, so tasks will not last past this process. Set stateDir to one that is',
      );
      return inMemory();
    }
  }
  const folder = new FileStores(stateDir, limits);
  return { stores: folder, folder };
}
