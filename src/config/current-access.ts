// Revocation must not depend on the rest of the config being sound. So this reads only what says who may call, and
// takes from the running settings whatever is no longer granted. It never adds anything: that is left to a reload.
import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { resolveAccess } from './access.ts';
import { conform } from './conform.ts';
import { readConfigFile } from './file.ts';
import { schemaOf } from './schema.ts';
import type { Sources } from './sources.ts';
import { resolveToken } from './tokens.ts';
import type { AuthConfig, Config, JwtConfig, ProxyConfig, RoleConfig, TokenConfig } from './types.ts';
import type { WrittenFile } from './written.ts';

export type Access = Pick<Config, 'auth' | 'roles'>;

const common = (before: readonly string[], now: readonly string[] = []) => before.filter((item) => now.includes(item));

/** What the main file says now. A section that is missing or mistyped says nothing, lest a slip lock everyone out. */
function writtenAccess(file: string, sources: Sources): Access {
  sources.addFile(file);
  const main = statSync(file, { throwIfNoEntry: false })?.isFile() ? readConfigFile(file, 'main', []) : undefined;
  if (!main) return {};
  const withMistakes = conform(main.tree, main.tree.root, schemaOf('main')) as WrittenFile;
  const isSound = (key: keyof Access) => isDeepStrictEqual(withMistakes.spec?.[key], main.data.spec?.[key]);
  const { auth, roles } = resolveAccess(main, { flags: {}, env: process.env, sources }, []);
  return { auth: isSound('auth') ? auth : undefined, roles: isSound('roles') ? roles : undefined };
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
    return same ? { ...token, roles: common(token.roles, same.roles) } : [];
  });
}

function keptWay<Way extends JwtConfig | ProxyConfig>(before: Way, now: Way | undefined): Way | undefined {
  const proof = (way: Way) => ({ ...way, roles: undefined, scopes: undefined });
  return now && isDeepStrictEqual(proof(before), proof(now))
    ? { ...before, roles: common(before.roles, now.roles) }
    : undefined;
}

function keptAuth(before: AuthConfig, now: AuthConfig): AuthConfig {
  const jwt = before.jwt && keptWay(before.jwt, now.jwt);
  const proxy = before.proxy && keptWay(before.proxy, now.proxy);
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
