import type { IncomingMessage } from 'node:http';
import type { Caller } from '../../catalog/context.ts';

const ANONYMOUS: Caller = Object.freeze({ name: 'anonymous', roles: Object.freeze([]) });

/** Who sent the request. HTTP has no authentication, so everyone is the same caller. */
export function identify(_req: IncomingMessage): Caller {
  return ANONYMOUS;
}
