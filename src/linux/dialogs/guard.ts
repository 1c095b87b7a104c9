import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasLiveClaim } from '../../process/claim.ts';
import { ownIdentity } from '../../process/identity.ts';
import { privateFolder } from '../private-folder.ts';
import type { Environment } from './types.ts';

let markersMade = 0;

/** Shared by all of a user's gateways. It ignores TMPDIR, on which they may differ. */
function markerFolder({ XDG_RUNTIME_DIR: runtime }: Environment): string {
  const folder = runtime ? join(runtime, 'sysgate-dialogs') : `/tmp/sysgate-dialogs-${process.getuid?.()}`;
  return privateFolder(folder, 'Open dialogs cannot be recorded');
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
export const isGuarded = (env: Environment): boolean => hasLiveClaim(markerFolder(env));
