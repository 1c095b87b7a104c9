import { timingSafeEqual } from 'node:crypto';
import type { Caller } from '../../catalog/context.ts';
import type { TokenConfig } from '../../config/types.ts';
import { hashToken, MIN_TOKEN_LENGTH } from '../../support/token-hash.ts';
import { callerOf } from './callers.ts';

/** Compares hashes, and all of them, so that the time taken tells nothing of any token. */
export function tokenCaller(token: string, known: readonly TokenConfig[]): Caller | undefined {
  // A hash in the config says nothing of its token's length.
  if (token.length < MIN_TOKEN_LENGTH) return undefined;
  const hash = Buffer.from(hashToken(token));
  const [match] = known.filter(({ sha256 }) => sha256 && timingSafeEqual(hash, Buffer.from(sha256)));
  return match && callerOf('token', match.name, match.roles);
}
