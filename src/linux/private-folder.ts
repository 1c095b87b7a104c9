import { lstatSync, mkdirSync, type Stats } from 'node:fs';
import { messageOf, UserError } from '../support/errors.ts';

function makeFolder(folder: string): Stats {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return lstatSync(folder);
}

/** Makes a runtime folder, or checks that the one there is this user's alone. `refusal` goes before "in <folder>". */
export function privateFolder(folder: string, refusal: string): string {
  try {
    const stats = lstatSync(folder, { throwIfNoEntry: false }) ?? makeFolder(folder);
    const isPrivate = stats.isDirectory() && stats.uid === process.getuid?.() && !(stats.mode & 0o077);
    if (!isPrivate) throw new Error('it is not private');
    return folder;
  } catch (error) {
    throw new UserError(
      `${refusal} in ${folder}: ${messageOf(error)}. Remove it, or set XDG_RUNTIME_DIR to a private folder.`,
    );
  }
}
