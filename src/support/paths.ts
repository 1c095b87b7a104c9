import { homedir } from 'node:os';

/** Puts the home folder in place of a leading `~`, and leaves the rest of the path as written. */
export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => homedir());

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised; links are not followed. */
export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);

/** How the folders begin that stand in for a state folder while its disk is full. */
export const SPARE_STATE_PREFIX = '/dev/shm/sysgate-';
