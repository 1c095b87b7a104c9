import type { Origin } from './origin-types.ts';
import type { Filled, Revised, WrittenAuth, WrittenRole } from './written.ts';

export interface TokenConfig {
  readonly name: string;
  readonly roles: readonly string[];
  /** In lower-case hexadecimal. The token itself is never kept. */
  readonly sha256?: string;
  /** In milliseconds since the epoch. */
  readonly expiresAt?: number;
  /** Where it was read, if from a file of its own. */
  readonly file?: string;
  /** Why there is no hash. It stops only a server that needs the token. */
  readonly fault?: string;
  readonly origin: Origin;
}

export type JwtConfig = Filled<
  Revised<NonNullable<WrittenAuth['jwt']>, { audience: readonly string[] }>,
  'userClaim' | 'roles'
>;

export type ProxyConfig = Filled<NonNullable<WrittenAuth['proxy']>, 'roles' | 'users'>;

export interface AuthConfig {
  readonly tokens: readonly TokenConfig[];
  readonly jwt?: JwtConfig;
  readonly proxy?: ProxyConfig;
}

export type RoleConfig = Filled<WrittenRole, 'tools' | 'resources' | 'prompts'>;
