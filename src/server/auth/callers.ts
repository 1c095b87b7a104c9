import type { Caller } from '../../catalog/context.ts';

const MAX_NAME_LENGTH = 256;

export const ANONYMOUS: Caller = Object.freeze({ name: 'anonymous', roles: ['anonymous'], via: 'none' });

/** The method is part of the name, so that no one method can speak for a caller of another. */
export function callerOf(via: 'token' | 'jwt' | 'proxy', name: string, roles: readonly string[]): Caller {
  return { name: `${via}:${name}`, roles: [...new Set(roles)].sort(), via };
}

/** Names reach logs, dialogs and the environment of commands. */
export function isUsableName(name: unknown): name is string {
  return typeof name === 'string' && name !== '' && name.length <= MAX_NAME_LENGTH && !/[\p{Cc}\p{Cs}]/u.test(name);
}
