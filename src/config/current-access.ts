// Revocation must not depend on the rest of the config being sound. So this reads only what says who may call, and
// takes from the running settings whatever is no longer granted. It never adds anything: that is left to a reload.
import { isDeepStrictEqual } from 'node:util';
import { resolveAccess } from './access.ts';
import { readDespiteErrors } from './file.ts';
import { Sources } from './sources.ts';
import { resolveToken } from './tokens.ts';
import type { AuthConfig, Config, JwtConfig, ProxyConfig, RoleConfig, TokenConfig } from './types.ts';

export type Access = Pick<Config, 'auth' | 'roles'>;

const common = (before: readonly string[], now: readonly string[] = []) => before.filter((item) => now.includes(item));

/** What the main file says now, as far as that can be made out. A section that cannot be found says nothing. */
function writtenAccess(file: string, sources: Sources): Access {
  sources.addFile(file);
  const main = readDespiteErrors(file);
  if (!main) return {};
  const { auth, roles } = resolveAccess(main, { flags: {}, env: process.env, sources }, []);
  const written = main.data.spec?.auth;
  const namesNoWay = typeof written === 'object' && !written.tokens && !written.jwt && !written.proxy;
  return { auth: namesNoWay ? undefined : auth, roles };
}

/** The running tokens, with their files read again. */
function reread(auth: AuthConfig, sources: Sources): AuthConfig {
  const tokens = auth.tokens.map((token) => {
    const { name, roles, file: tokenFile, origin } = token;
    return tokenFile ? resolveToken({ name, roles, tokenFile }, origin, {}, sources) : token;
  });
  return { ...auth, tokens };
}

function keptTokens(before: readonly TokenConfig[], now: readonly TokenConfig[]): TokenConfig[] {
  return before.flatMap((token) => {
    if (!token.sha256) return token;
    const same = now.find(({ name, sha256 }) => name === token.name && sha256 === token.sha256);
    if (!same) return [];
    const endsSooner = same.expiresAt !== undefined && same.expiresAt < (token.expiresAt ?? Infinity);
    return { ...token, roles: common(token.roles, same.roles), ...(endsSooner && { expiresAt: same.expiresAt }) };
  });
}

function keptWay<Way extends JwtConfig | ProxyConfig>(before: Way, now: Way | undefined): Way | undefined {
  const proof = (way: Way) => ({ ...way, roles: undefined, users: undefined, scopes: undefined });
  return now && isDeepStrictEqual(proof(before), proof(now))
    ? { ...before, roles: common(before.roles, now.roles) }
    : undefined;
}

function keptProxy(before: ProxyConfig, now: ProxyConfig | undefined): ProxyConfig | undefined {
  const rolesNow = new Map(Object.entries(now?.users ?? {}));
  const users = Object.entries(before.users).map(([user, roles]) => [user, common(roles ?? [], rolesNow.get(user))]);
  return keptWay({ ...before, users: Object.fromEntries(users) }, now);
}

function keptAuth(before: AuthConfig, now: AuthConfig): AuthConfig {
  const jwt = before.jwt && keptWay(before.jwt, now.jwt);
  const proxy = before.proxy && keptProxy(before.proxy, now.proxy);
  return { tokens: keptTokens(before.tokens, now.tokens), ...(jwt && { jwt }), ...(proxy && { proxy }) };
}

function keptRole(before: RoleConfig, now: Partial<RoleConfig> = {}): RoleConfig {
  return {
    ...before,
    tools: common(before.tools, now.tools),
    resources: common(before.resources, now.resources),
    prompts: common(before.prompts, now.prompts),
    ...((before.hosts ?? now.hosts) && { hosts: common(before.hosts ?? [], now.hosts) }),
    ...(before.approve && { approve: common(before.approve, now.approve) }),
    ...(before.history === 'all' && { history: now.history ?? 'own' }),
  };
}

/** The running access less what the files no longer grant, or nothing if they take nothing away. */
export function narrowedAccess(running: Config, sources: Sources): Access | undefined {
  const written = writtenAccess(running.file, sources);
  let { auth, roles } = running;
  if (typeof auth === 'object') {
    auth = keptAuth(auth, typeof written.auth === 'object' ? written.auth : reread(auth, sources));
  }
  if (roles && written.roles) {
    const kept = Object.entries(roles).map(([name, role]) => [name, keptRole(role, written.roles?.[name])]);
    roles = Object.fromEntries(kept);
  }
  return isDeepStrictEqual([auth, roles], [running.auth, running.roles]) ? undefined : { auth, roles };
}

/**
 * Whether `narrowedAccess` can tell who may still call. It cannot if a section is missing or new, since the callers
 * that are known now say nothing of those whom the text means. `legible` is that text, with the flags applied.
 */
export function showsCallers(running: Config, legible: Config | undefined): boolean {
  const written = writtenAccess(running.file, new Sources());
  if (Boolean(running.roles) !== Boolean(written.roles)) return false;
  if (typeof running.auth === 'object') return written.auth !== undefined;
  return legible?.auth === 'none' || legible?.auth === running.auth;
}
