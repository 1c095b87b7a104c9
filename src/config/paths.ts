import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The absolute form of a path written in a file in `directory`. `~` is the home folder. */
export function absolutePath(directory: string, path: string): string {
  return resolve(directory, path === '~' || path.startsWith('~/') ? join(homedir(), path.slice(1)) : path);
}
