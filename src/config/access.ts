import { dirname } from 'node:path';
import { isAddressRange, isProtectedUrl } from '../support/addresses.ts';
import { didYouMean } from '../support/nearest.ts';
import type { AuthConfig, TokenConfig } from './access-types.ts';
import { errorAt, warningAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import type { Sources } from './sources.ts';
import { resolveToken } from './tokens.ts';
import type { Config, ConfigFlags, Diagnostic, Origin } from './types.ts';
import type { WrittenAuth } from './written.ts';

const TOKEN_SOURCES = ['tokenFile', 'tokenEnv', 'credential', 'sha256'] as const;

interface Surroundings {
  readonly flags: ConfigFlags;
  readonly env: NodeJS.ProcessEnv;
  readonly sources: Sources;
}

/** Date.parse takes 30 February for a day in March. */
function isRealTime(text: string): boolean {
  const day = text.slice(0, 'YYYY-MM-DD'.length);
  return !Number.isNaN(Date.parse(text)) && new Date(day).toISOString().startsWith(day);
}

/** Who may call, and what each role may use. */
export function resolveAccess(
  { tree, data }: ConfigFile,
  { flags, env, sources }: Surroundings,
  diagnostics: Diagnostic[],
): Pick<Config, 'auth' | 'roles'> {
  const { auth: written, roles: writtenRoles, http } = data.spec ?? {};
  const at = (...path: (string | number)[]) => tree.locate(['spec', 'auth', ...path]);
  const fail = (message: string, ...path: (string | number)[]) => diagnostics.push(errorAt(at(...path), message));

  function checkRoles(names: readonly string[] = [], ...path: (string | number)[]): void {
    const known = Object.keys(writtenRoles ?? {});
    names.forEach((name, index) => {
      if (known.includes(name)) return;
      const hint = didYouMean(name, known) || ' Define it under "roles:", or remove it.';
      fail(`there is no role ${JSON.stringify(name)}.${hint}`, ...path, index);
    });
  }

  function resolveTokens(list: WrittenAuth['tokens'] = []): TokenConfig[] {
    const tokens: TokenConfig[] = [];
    for (const [index, entry] of list.entries()) {
      if (!entry) continue;
      checkRoles(entry.roles, 'tokens', index, 'roles');
      if (TOKEN_SOURCES.filter((key) => entry[key]).length !== 1) {
        fail(`token "${entry.name}" needs exactly one of ${TOKEN_SOURCES.join(', ')}`, 'tokens', index, 'name');
        continue;
      }
      const origin: Origin = { directory: dirname(tree.source.file), locate: (below) => at('tokens', index, ...below) };
      const token = resolveToken(entry, origin, env, sources);
      const twin = tokens.find(({ name, sha256 }) => name === token.name || (sha256 && sha256 === token.sha256));
      if (twin) {
        const shared = twin.name === token.name ? 'name' : 'secret';
        fail(`this token has the same ${shared} as token "${twin.name}"; give each its own`, 'tokens', index, 'name');
      }
      if (writtenRoles && token.roles.length === 0) {
        diagnostics.push(warningAt(origin.locate(['name']), `token "${token.name}" may use nothing; give it "roles"`));
      }
      if (entry.expires && !isRealTime(entry.expires)) {
        fail(`there is no such day or time as ${entry.expires}; correct it`, 'tokens', index, 'expires');
      } else if (token.expiresAt !== undefined && token.expiresAt <= Date.now()) {
        const message = `token "${token.name}" has expired; remove it, or give it a later day`;
        diagnostics.push(warningAt(origin.locate(['expires']), message));
      }
      tokens.push(token);
    }
    return tokens;
  }

  function resolveAuth({ tokens, jwt, proxy }: WrittenAuth): AuthConfig {
    // An empty list of tokens stands, so that the last one can be revoked.
    if (!tokens && !jwt && !proxy) fail('"auth" needs tokens, jwt or proxy; to let anyone in, write "auth: none"');
    checkRoles(jwt?.roles, 'jwt', 'roles');
    checkRoles(proxy?.roles, 'proxy', 'roles');
    for (const [user, roles] of Object.entries(proxy?.users ?? {})) checkRoles(roles, 'proxy', 'users', user);
    for (const key of ['issuer', 'jwksUri'] as const) {
      if (jwt?.[key] && !isProtectedUrl(jwt[key])) fail(`"${key}" must be an https URL, or on loopback`, 'jwt', key);
    }
    if (!writtenRoles && (jwt?.rolesClaim || proxy?.rolesHeader)) {
      const place = jwt?.rolesClaim ? at('jwt', 'rolesClaim') : at('proxy', 'rolesHeader');
      diagnostics.push(warningAt(place, 'no role is defined, so every caller may use everything; add "roles:"'));
    }
    const audience = [jwt?.audience ?? []].flat();
    return {
      tokens: resolveTokens(tokens),
      ...(jwt?.issuer && { jwt: { userClaim: 'sub', roles: [], ...jwt, issuer: jwt.issuer, audience } }),
      ...(proxy?.userHeader && { proxy: { roles: [], users: {}, ...proxy, userHeader: proxy.userHeader } }),
    };
  }

  http?.trustedProxies?.forEach((range, index) => {
    if (isAddressRange(range)) return;
    const message = `${JSON.stringify(range)} is no address; write one such as 127.0.0.1, "::1" or 10.0.0.0/24`;
    diagnostics.push(errorAt(tree.locate(['spec', 'http', 'trustedProxies', index]), message));
  });

  const [label, override] =
    flags.auth === undefined ? ['SYSGATE_AUTH', env.SYSGATE_AUTH || undefined] : ['--auth', flags.auth];
  // The value is not shown, as it may be a token.
  if (override !== undefined && override !== 'none') {
    diagnostics.push(errorAt(undefined, `${label} can only be "none"; set up tokens under "auth:" in the config`));
  }
  const inFile = typeof written === 'object' ? resolveAuth(written) : written;
  if (override === 'none' && typeof inFile === 'object') {
    diagnostics.push(warningAt(at(), `${label} turns this authentication off`));
  }
  const auth = override === 'none' ? override : inFile;
  const roles = Object.entries(writtenRoles ?? {}).map(([name, role]) => [
    name,
    { tools: [], resources: [], prompts: [], ...role },
  ]);
  return { ...(auth && { auth }), ...(writtenRoles && { roles: Object.fromEntries(roles) }) };
}
