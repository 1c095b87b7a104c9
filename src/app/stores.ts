import { existsSync } from 'node:fs';
import type { Config } from '../config/types.ts';
import { createStateFolder, isDiskFull } from '../state/files/folder.ts';
import { FileStores } from '../state/files/index.ts';
import { messageOf } from '../support/errors.ts';
import type { Log } from '../support/log.ts';

/** The stores in the state folder, or nothing if it cannot be used. A disk that is full now may have room later. */
export function openStateFolder({ stateDir, limits }: Config, log: Log): FileStores | undefined {
  try {
    createStateFolder(stateDir);
  } catch (error) {
    if (!isDiskFull(error) || !existsSync(stateDir)) {
      log.warn(
        { stateDir, cause: messageOf(error) },
        'The state folder is not writable, so tasks will not last past this process. Set stateDir to one that is',
      );
      return undefined;
    }
  }
  return new FileStores(stateDir, limits);
}
