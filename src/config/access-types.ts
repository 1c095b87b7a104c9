import type { Origin } from './origin-types.ts';

export interface TokenConfig {
  readonly name: string;
  readonly roles: readonly string[];
  /** In lower-case hexadecimal. The token itself is never kept. */
  readonly sha256?: string;
  /** Where it was read, if from a file of its own. */
  readonly file?: string;
  /** Why there is no hash. It stops only a server that needs the token. */
  readonly fault?: string;
  readonly origin: Origin;
}

export interface JwtConfig {
  readonly issuer: string;
  readonly audience: readonly string[];
  readonly jwksUri?: string;
  readonly userClaim: string;
  /** Told to clients, and not required of a token. */
  readonly scopes?: readonly string[];
  readonly rolesClaim?: string;
  readonly roles: readonly string[];
}

export interface ProxyConfig {
  readonly userHeader: string;
  readonly rolesHeader?: string;
  readonly roles: readonly string[];
}

export interface AuthConfig {
  readonly tokens: readonly TokenConfig[];
  readonly jwt?: JwtConfig;
  readonly proxy?: ProxyConfig;
}

/** Lists of globs. */
export interface RoleConfig {
  readonly tools: readonly string[];
  readonly resources: readonly string[];
  readonly prompts: readonly string[];
  /** Where this role's tools may run. Names of groups count too. */
  readonly hosts?: readonly string[];
  /** The tools whose calls it may answer for. */
  readonly approve?: readonly string[];
  readonly history?: 'own' | 'all';
}
