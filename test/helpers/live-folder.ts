// For a folder that another process, such as a task's keeper, may still be writing to.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const TRIES = 50;

/** Does `work` again from its start if a file came or went in the middle of it. */
function untilUndisturbed(work) {
  for (let tries = 1; ; tries++) {
    try {
      return work();
    } catch (error) {
      if (tries === TRIES || !['ENOENT', 'ENOTEMPTY'].includes(error.code)) throw error;
    }
  }
}

/** `maxRetries` of `rmSync` would not do: it does not list the folder again. */
export const removeFolder = (folder) => untilUndisturbed(() => rmSync(folder, { recursive: true, force: true }));

/** The text of all the files below `folder`. */
export const textIn = (folder) =>
  untilUndisturbed(() =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
      .join('\n'),
  );
