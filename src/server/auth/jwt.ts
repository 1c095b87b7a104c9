import { errors, type JWTPayload, type JWTVerifyOptions, jwtVerify } from 'jose';
import type { JwtConfig } from '../../config/types.ts';
import type { Log } from '../../support/log.ts';
import { Refusal } from '../http-error.ts';
import { callerOf, isUsableName } from './callers.ts';
import { Unauthenticated } from './challenge.ts';
import type { Grant } from './grant.ts';
import { IssuerUnavailable, issuerKeys } from './issuer-keys.ts';

/** With a symmetric one, whoever can check a token can also make one. */
const ALGORITHMS = ['RS', 'PS', 'ES']
  .flatMap((family) => [256, 384, 512].map((bits) => family + bits))
  .concat('EdDSA', 'Ed25519');
/** For `nbf`, as the issuer's clock may run ahead. Expiry is exact. */
const CLOCK_TOLERANCE_SECONDS = 30;
const EXPIRED = 'The JWT has expired. Get a new one.';
const UNVERIFIED =
  "The JWT's email address is not verified. Verify it with the issuer, or set auth.jwt.userClaim to sub. " +
  'Authentik marks every address so, until its email scope mapping is replaced with one that sets email_verified.';
const UNMARKED =
  'The JWT does not say that its email address is verified. Have the issuer send email_verified (in Entra ID, xms_edov), ' +
  'or set auth.jwt.userClaim to sub. If users cannot choose their address, set auth.jwt.trustEmail to true.';

export type JwtVerifier = (token: string) => Promise<Grant>;

/** A claim by its whole name, which may be a URL with dots in it, or else by a dotted path. */
function claim(value: unknown, name: string): unknown {
  if (typeof value !== 'object' || value === null) return undefined;
  const key = Object.hasOwn(value, name) ? name : Object.keys(value).find((own) => name.startsWith(`${own}.`));
  if (key === undefined) return undefined;
  return key === name ? Reflect.get(value, key) : claim(Reflect.get(value, key), name.slice(key.length + 1));
}

function rolesIn(value: unknown): string[] {
  if (typeof value === 'string') return value.split(/[\s,]+/).filter(Boolean);
  return Array.isArray(value) ? value.filter((role) => typeof role === 'string') : [];
}

/** Entra ID sends no `email_verified`, but can send `xms_edov`: that the owner of the address's domain is verified. */
function requireVerifiedEmail(payload: JWTPayload, { trustEmail }: JwtConfig): void {
  const mark = payload.email_verified ?? payload.xms_edov;
  if (mark === undefined && !trustEmail) throw new Unauthenticated(UNMARKED, true);
  if (mark !== undefined && !/^(true|1)$/i.test(String(mark))) throw new Unauthenticated(UNVERIFIED, true);
}

// In our own words, since the library's may quote the token.
function explain(error: unknown): string {
  if (error instanceof errors.JWTExpired) return EXPIRED;
  if (error instanceof errors.JWTClaimValidationFailed) {
    return `The JWT's "${error.claim}" claim is ${error.reason === 'missing' ? 'missing' : 'not accepted'}. Get a token for this server from its issuer.`;
  }
  if (error instanceof errors.JOSEAlgNotAllowed)
    return 'The JWT is not signed with a public-key algorithm. Use one such as RS256.';
  return "The JWT is malformed, or not signed with one of the issuer's keys. Get a new one.";
}

export function createJwtVerifier(config: JwtConfig, log: Log): JwtVerifier {
  const { issuer, userClaim, rolesClaim } = config;
  const keys = issuerKeys(config);
  const options: JWTVerifyOptions = {
    issuer,
    audience: [...config.audience],
    algorithms: ALGORITHMS,
    requiredClaims: ['exp'],
    clockTolerance: CLOCK_TOLERANCE_SECONDS,
  };

  async function verify(token: string): Promise<JWTPayload> {
    try {
      return (await jwtVerify(token, keys, options)).payload;
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      // A token need not name its key, and during a rotation there are two.
      return (await Promise.any((await collect(error)).map((key) => jwtVerify(token, key, options)))).payload;
    }
  }

  return async (token) => {
    const payload = await verify(token).catch((error: unknown) => {
      if (!(error instanceof IssuerUnavailable)) throw new Unauthenticated(explain(error), true);
      log.warn({ issuer, reason: error.message }, "Cannot get the issuer's keys");
      throw new Refusal(503, "The JWT cannot be checked, as the issuer's keys are out of reach. Retry later.");
    });
    const expiresAt = (payload.exp ?? 0) * 1000;
    if (expiresAt <= Date.now()) throw new Unauthenticated(EXPIRED, true);
    const user = claim(payload, userClaim);
    if (!isUsableName(user)) {
      throw new Unauthenticated(
        `The JWT's "${userClaim}" claim holds no name. Have the issuer add it, or set auth.jwt.userClaim.`,
        true,
      );
    }
    // Many issuers let users type in any address.
    if (userClaim === 'email') requireVerifiedEmail(payload, config);
    const roles = [...config.roles, ...(rolesClaim ? rolesIn(claim(payload, rolesClaim)) : [])];
    return { caller: callerOf('jwt', user, roles), expiresAt };
  };
}

async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
