import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, UserError } from '../support/errors.ts';
import { hashToken, MIN_TOKEN_LENGTH } from '../support/token-hash.ts';
import type { TokenConfig } from './access-types.ts';
import { absolutePath } from './paths.ts';
import type { Sources } from './sources.ts';
import type { Origin } from './types.ts';
import type { WrittenToken } from './written.ts';

const MAX_FILE_BYTES = 4096;
const MAKE_ONE = '"sysgate token" makes one';

function readFile(path: string, sources: Sources): string {
  sources.addTokenFile(path);
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= MAX_FILE_BYTES) return readFileSync(path, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT')
      throw new UserError(`${path} does not exist; "sysgate token --out FILE" writes one`);
    throw new UserError(`${path} cannot be read (${codeOf(error)}); let the server's user read it`);
  }
  throw new UserError(`${path} is not a regular file of at most ${MAX_FILE_BYTES} bytes; name the token's own file`);
}

function readSecret(token: WrittenToken, directory: string, env: NodeJS.ProcessEnv, sources: Sources): string {
  const { tokenFile, tokenEnv, credential = '' } = token;
  if (tokenFile) return readFile(absolutePath(directory, tokenFile), sources);
  if (tokenEnv) {
    const value = env[tokenEnv];
    if (!value) throw new UserError(`the variable ${tokenEnv} is not set; set it where the server runs`);
    return value;
  }
  if (env.CREDENTIALS_DIRECTORY) return readFile(join(env.CREDENTIALS_DIRECTORY, credential), sources);
  throw new UserError(
    `$CREDENTIALS_DIRECTORY is not set; run the server in a unit with LoadCredential=${credential}:FILE`,
  );
}

/** Reads a token, and keeps its hash or the reason why it has none. */
export function resolveToken(
  token: WrittenToken,
  origin: Origin,
  env: NodeJS.ProcessEnv,
  sources: Sources,
): TokenConfig {
  const file = token.tokenFile && absolutePath(origin.directory, token.tokenFile);
  const expiry = token.expires && { expiresAt: Date.parse(token.expires) };
  const entry = { name: token.name, roles: token.roles ?? [], origin, ...(file && { file }), ...expiry };
  if (token.sha256) return { ...entry, sha256: token.sha256.toLowerCase() };
  try {
    const secret = readSecret(token, origin.directory, env, sources).trim();
    if (secret.length < MIN_TOKEN_LENGTH)
      throw new UserError(`it has fewer than ${MIN_TOKEN_LENGTH} characters; ${MAKE_ONE}`);
    if (!/^[!-~]+$/.test(secret)) throw new UserError(`it is not one word of printable ASCII; ${MAKE_ONE}`);
    return { ...entry, sha256: hashToken(secret) };
  } catch (error) {
    return { ...entry, fault: `token "${token.name}" cannot be used: ${messageOf(error)}` };
  }
}
