import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey } from 'jose';
import type { JwtConfig } from '../../config/types.ts';
import { isProtectedUrl } from '../../support/addresses.ts';
import { codeOf, messageOf } from '../../support/errors.ts';

const TIMEOUT_MS = 5000;
/** The issuer is asked no more often than this, however many unknown keys callers name. */
const COOLDOWN_MS = 1000;
const KEYS_MAX_AGE_MS = 10 * 60_000;

/** The issuer gave no keys, so nothing is known about the token. */
export class IssuerUnavailable extends Error {}

async function discoverKeysUrl(issuer: string): Promise<string> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  const places = [`${path}/.well-known/openid-configuration`, `/.well-known/oauth-authorization-server${path}`];
  const failures: string[] = [];
  for (const url of places.map((place) => origin + place)) {
    const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) {
      await response.body?.cancel();
      failures.push(`${url} answers ${response.status}`);
      continue;
    }
    const { issuer: named, jwks_uri: keysUrl } = (await response.json()) as Record<string, unknown>;
    if (named !== issuer)
      throw new Error(`${url} names the issuer ${JSON.stringify(named)}; set auth.jwt.issuer to that`);
    if (typeof keysUrl === 'string' && isProtectedUrl(keysUrl)) return keysUrl;
    throw new Error(`${url} has no https jwks_uri; set auth.jwt.jwksUri`);
  }
  throw new Error(`${failures.join(', and ')}; check auth.jwt.issuer, or set auth.jwt.jwksUri`);
}

const isAboutTheToken = (error: unknown) =>
  error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys;

/** The issuer's keys, fetched at first use and again when a token names an unknown one. */
export function issuerKeys({ issuer, jwksUri }: JwtConfig): JWTVerifyGetKey {
  let keys: Promise<JWTVerifyGetKey> | undefined;
  let failure: { error: IssuerUnavailable; until: number } | undefined;

  function requireRested(): void {
    if (failure && performance.now() < failure.until) throw failure.error;
  }

  async function locate(): Promise<JWTVerifyGetKey> {
    try {
      const url = new URL(jwksUri ?? (await discoverKeysUrl(issuer)));
      return createRemoteJWKSet(url, {
        timeoutDuration: TIMEOUT_MS,
        cooldownDuration: COOLDOWN_MS,
        cacheMaxAge: KEYS_MAX_AGE_MS,
        [customFetch]: async (...request) => {
          requireRested();
          return fetch(...request);
        },
      });
    } catch (error) {
      keys = undefined;
      throw error;
    }
  }

  return async (header, token) => {
    if (!keys) requireRested();
    try {
      keys ??= locate();
      return await (await keys)(header, token);
    } catch (cause) {
      if (isAboutTheToken(cause) || cause instanceof IssuerUnavailable) throw cause;
      const code = cause instanceof Error ? codeOf(cause.cause) : undefined;
      failure = { error: new IssuerUnavailable(code ?? messageOf(cause)), until: performance.now() + COOLDOWN_MS };
      throw failure.error;
    }
  };
}
