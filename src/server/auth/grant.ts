import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '../../catalog/context.ts';
import type { Config } from '../../config/types.ts';
import { configuredRoles } from './proxy.ts';

type Access = Pick<Config, 'auth' | 'roles'>;

/** What a credential proved. */
export interface Grant {
  readonly caller: Caller;
  /** In milliseconds since the epoch. */
  readonly expiresAt?: number;
}

/** The part of the settings on which a caller's identity rests. */
function basis({ name, via }: Caller, { auth }: Access): unknown {
  if (typeof auth !== 'object') return auth ?? 'own account';
  if (via === 'jwt') return auth.jwt;
  if (via === 'proxy') {
    // Another user's entry is nothing to this one.
    const user = name.slice('proxy:'.length);
    return auth.proxy && { ...auth.proxy, users: undefined, roles: new Set(configuredRoles(user, auth.proxy)) };
  }
  const token = auth.tokens.find((entry) => `token:${entry.name}` === name);
  return token && [token.sha256, new Set(token.roles), token.expiresAt];
}

const GRANTED_BY_GLOB = ['tools', 'resources', 'prompts', 'hosts', 'approve'] as const;

function permissions({ roles: held }: Caller, { roles = {} }: Access): string[] {
  return Object.entries(roles)
    .filter(([name]) => held.includes(name))
    .flatMap(([, role]) => [
      ...GRANTED_BY_GLOB.flatMap((kind) => role[kind]?.map((glob) => `${kind} ${glob}`) ?? []),
      ...(role.hosts ? [] : ['no list of hosts']),
      ...(role.history === 'all' ? ['all history'] : []),
    ]);
}

/** Whether a change of settings takes anything from a caller who was let in before it. */
export function revokes(before: Access, after: Access, caller: Caller): boolean {
  if (!isDeepStrictEqual(basis(caller, before), basis(caller, after))) return true;
  if (!after.roles) return false;
  const kept = new Set(permissions(caller, after));
  return !before.roles || permissions(caller, before).some((permission) => !kept.has(permission));
}
