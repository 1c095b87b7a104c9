import { statSync } from 'node:fs';
import { realPath } from '../config/paths.ts';
import { entryAt } from '../linux/files/own/trail.ts';
import { ancestry } from '../support/paths.ts';

const WRITABLE_BY_GROUP = 0o020;
const WRITABLE_BY_ALL = 0o002;
const READABLE_BY_ALL = 0o004;
const USABLE_BY_ALL = 0o001;

/** The file, or a folder above it, that someone other than root can change. */
export function changeableByOthers(path: string): string | undefined {
  return [...ancestry(realPath(path)), ...ancestry(path)].find((part) => {
    const stats = statSync(part, { throwIfNoEntry: false });
    if (!stats) return false;
    return stats.uid !== 0 || stats.mode & WRITABLE_BY_ALL || (stats.gid !== 0 && stats.mode & WRITABLE_BY_GROUP);
  });
}

/** Whether every user can read the file. */
export function isOpenToAll(file: string): boolean {
  const allows = (path: string, bit: number) => ((entryAt(path)?.mode ?? 0) & bit) !== 0;
  const [real = file, ...folders] = ancestry(realPath(file));
  return allows(real, READABLE_BY_ALL) && folders.every((folder) => allows(folder, USABLE_BY_ALL));
}

/** The program, or a folder above it, that not every user can run or enter. */
export const closedToOthers = (path: string): string | undefined =>
  ancestry(realPath(path)).find((part) => !(statSync(part).mode & USABLE_BY_ALL));
