import { lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, ownIdentity } from '../../process/identity.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import type { Environment } from './types.ts';

let markersMade = 0;

/** Shared by all of a user's gateways. It ignores TMPDIR, on which they may differ. */
function markerFolder({ XDG_RUNTIME_DIR: runtime }: Environment): string {
  const uid = process.getuid?.();
  const folder = runtime ? join(runtime, 'sysgate-dialogs') : `/tmp/sysgate-dialogs-${uid}`;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stats = lstatSync(folder);
    if (!stats.isDirectory() || stats.uid !== uid || stats.mode & 0o077) throw new Error('it is not private');
    return folder;
  } catch (error) {
    throw new UserError(
      `Open dialogs cannot be recorded in ${folder}: ${messageOf(error)}. ` +
        'Remove it, or set XDG_RUNTIME_DIR to a private folder.',
    );
  }
}

/** Runs `work`, during which `isGuarded` is true in every gateway of this user. */
export async function whileGuarded<T>(env: Environment, work: () => Promise<T>): Promise<T> {
  const marker = join(markerFolder(env), `${ownIdentity()}.${++markersMade}`);
  writeFileSync(marker, '', { mode: 0o600 });
  try {
    return await work();
  } finally {
    rmSync(marker, { force: true });
  }
}

/** Whether a gateway is waiting for a person to answer a dialog, which synthetic input must not do for them. */
export function isGuarded(env: Environment): boolean {
  const folder = markerFolder(env);
  for (const name of readdirSync(folder)) {
    if (isAlive(name.replace(/\.\d+$/, ''))) return true;
    rmSync(join(folder, name), { force: true });
  }
  return false;
}
