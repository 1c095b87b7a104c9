import { homedir } from 'node:os';

/** Puts the home folder in place of a leading `~`, and leaves the rest of the path as written. */
export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => homedir());
