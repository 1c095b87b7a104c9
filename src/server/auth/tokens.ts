import { timingSafeEqual } from 'node:crypto';
import type { TokenConfig } from '../../config/types.ts';
import { hashToken, MIN_TOKEN_LENGTH } from '../../support/token-hash.ts';
import { callerOf } from './callers.ts';
import { Unauthenticated } from './challenge.ts';
import type { Grant } from './grant.ts';

/** Compares hashes, and all of them, so that the time taken tells nothing of any token. */
export function tokenGrant(token: string, known: readonly TokenConfig[]): Grant | undefined {
  // A hash in the config says nothing of its token's length.
  if (token.length < MIN_TOKEN_LENGTH) return undefined;
  const hash = Buffer.from(hashToken(token));
  const [match] = known.filter(({ sha256 }) => sha256 && timingSafeEqual(hash, Buffer.from(sha256)));
  if (!match) return undefined;
  const { name, roles, expiresAt } = match;
  if (expiresAt !== undefined && expiresAt <= Date.now()) {
    const time = new Date(expiresAt).toISOString();
    throw new Unauthenticated(`The token "${name}" expired at ${time}. Ask the operator for a new one.`, true);
  }
  return { caller: callerOf('token', name, roles), expiresAt };
}
