import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { expandHome, isWithin } from '../support/paths.ts';

/** The absolute form of a path written in a file in `directory`. `~` is the home folder. */
export function absolutePath(directory: string, path: string): string {
  return resolve(directory, expandHome(path));
}

/** The same for a key that takes one path or a list. */
export function absolutePaths(directory: string, paths: string | readonly string[]): string | string[] {
  return typeof paths === 'string'
    ? absolutePath(directory, paths)
    : paths.map((path) => absolutePath(directory, path));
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
export function leadsInto(folder: string, path: string): boolean {
  return isWithin(resolve(folder), resolve(path)) || isWithin(realPath(folder), realPath(path));
}
