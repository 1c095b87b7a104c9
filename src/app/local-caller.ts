import type { Caller } from '../catalog/context.ts';
import { ownAccount } from '../support/account.ts';

const userName = () => ownAccount()?.username ?? `uid-${process.getuid?.()}`;

/** Whoever started this process. Stdio and the command line share the name, and so each other's tasks. */
export const localCaller = (): Caller => ({ name: userName(), roles: [], via: 'local' });
