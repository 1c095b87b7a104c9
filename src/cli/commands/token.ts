import { randomBytes } from 'node:crypto';
import { chmodSync, chownSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { realPath } from '../../config/paths.ts';
import { SERVICE_CONFIG } from '../../install/layout.ts';
import { isRoot } from '../../support/account.ts';
import { codeOf, messageOf, UserError } from '../../support/errors.ts';
import { isWithin } from '../../support/paths.ts';
import { hashToken } from '../../support/token-hash.ts';
import { UsageError } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { print, printJson } from '../output.ts';

const TOKEN_BYTES = 32;

/** In the service's folder, a token gets the group of the service's config, so that the service can read it. */
function shareWithService(file: string): void {
  const config = statSync(SERVICE_CONFIG, { throwIfNoEntry: false });
  if (!isRoot() || !config || !isWithin(realPath(dirname(SERVICE_CONFIG)), realPath(resolve(file)))) return;
  chownSync(file, 0, config.gid);
  chmodSync(file, 0o640);
}

function save(file: string, token: string): void {
  try {
    writeFileSync(file, `${token}\n`, { mode: 0o600, flag: 'wx' });
    shareWithService(file);
  } catch (error) {
    if (codeOf(error) === 'EEXIST')
      throw new UserError(`${file} exists already. Remove it first, or name another file.`);
    throw new UserError(`Cannot write the token (${messageOf(error)}). Name a file in a folder that you can write to.`);
  }
}

/** The token alone goes to stdout, so that a script can capture it. */
export function makeToken({ out, json }: Flags, name: string): void {
  if (!/^\w[\w.@-]{0,63}$/.test(name)) throw new UsageError('A token\'s name is up to 64 letters, digits and "_.@-".');
  const token = `sysgate_${randomBytes(TOKEN_BYTES).toString('base64url')}`;
  const sha256 = hashToken(token);
  if (out !== undefined) save(out, token);
  if (json) {
    printJson({ name, sha256, ...(out === undefined ? { token } : { file: out }) });
    return;
  }
  if (out === undefined) print(token);
  const lead =
    out === undefined ? 'Give the token to the client; it is not shown again.' : `Wrote the token to ${out}.`;
  const lines = ['  auth:', '    tokens:', `      - name: "${name}"`, `        sha256: "${sha256}"`];
  const advice = 'Merge this into "spec:" in the config. If the config has roles, give the token its "roles" too:';
  process.stderr.write(`${lead}\n${advice}\n\n${lines.join('\n')}\n`);
}
