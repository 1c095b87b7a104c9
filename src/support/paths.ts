import { homedir } from 'node:os';
import { dirname } from 'node:path';

/** Puts the home folder in place of a leading `~`, and leaves the rest of the path as written. */
export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => homedir());

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised; links are not followed. */
export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);

export const isWithinAny = (folders: readonly string[], path: string): boolean =>
  folders.some((folder) => isWithin(folder, path));

/** `path`, then each folder above it. */
export function ancestry(path: string): string[] {
  const way = [path];
  for (let at = path; dirname(at) !== at; at = dirname(at)) way.push(dirname(at));
  return way;
}

/** The prefix of the folders that stand in for a state folder while its disk is full. */
export const SPARE_STATE_PREFIX = '/dev/shm/sysgate-';
