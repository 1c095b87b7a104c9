import { userInfo } from 'node:os';
import type { Caller } from '../catalog/context.ts';

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a user ID that has no name.
    return `uid-${process.getuid?.()}`;
  }
}

/** Whoever started this process. Stdio and the command line share the name, and so each other's tasks. */
export const localCaller = (): Caller => ({ name: userName(), roles: [], via: 'local' });
