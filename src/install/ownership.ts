import { statSync } from 'node:fs';
import { realPath } from '../config/paths.ts';
import { ancestry } from '../support/paths.ts';

const WRITABLE_BY_GROUP = 0o020;
const WRITABLE_BY_ALL = 0o002;
const USABLE_BY_ALL = 0o001;

/** The file, or a folder above it, that someone other than root can change. */
export function changeableByOthers(path: string): string | undefined {
  return [...ancestry(realPath(path)), ...ancestry(path)].find((part) => {
    const stats = statSync(part, { throwIfNoEntry: false });
    if (!stats) return false;
    return stats.uid !== 0 || stats.mode & WRITABLE_BY_ALL || (stats.gid !== 0 && stats.mode & WRITABLE_BY_GROUP);
  });
}

/** The program, or a folder above it, that not every user can run or enter. */
export const closedToOthers = (path: string): string | undefined =>
  ancestry(realPath(path)).find((part) => !(statSync(part).mode & USABLE_BY_ALL));
