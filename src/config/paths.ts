import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

/** The absolute form of a path written in a file in `directory`. `~` is the home folder. */
export function absolutePath(directory: string, path: string): string {
  return resolve(directory, path === '~' || path.startsWith('~/') ? join(homedir(), path.slice(1)) : path);
}

/** An absolute path with its links resolved, as far as it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : join(realPath(parent), basename(path));
  }
}

/** Whether `path` is `folder` or lies below it, as written or by way of links. */
export function isWithin(folder: string, path: string): boolean {
  const holds = (outer: string, inner: string) => join(inner, '/').startsWith(join(outer, '/'));
  return holds(folder, path) || holds(realPath(folder), realPath(path));
}
