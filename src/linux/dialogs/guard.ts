import { hasLiveClaim, leaveClaim } from '../../process/claim.ts';
import { UserError } from '../../support/errors.ts';
import { becomes } from '../../support/waiting.ts';
import { privateFolder } from '../private-folder.ts';
import type { Environment } from './types.ts';

const INPUT_ENDS_MS = 15_000;

/** Shared by all of a user's gateways. It ignores TMPDIR, on which they may differ. */
function claimFolder({ XDG_RUNTIME_DIR: runtime }: Environment, kind: 'dialogs' | 'input'): string {
  const folder = runtime ? `${runtime}/sysgate-${kind}` : `/tmp/sysgate-${kind}-${process.getuid?.()}`;
  return privateFolder(folder, 'Dialogs and input cannot be kept apart');
}

async function claiming<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const { release } = leaveClaim(folder);
  try {
    return await work();
  } finally {
    release();
  }
}

/** Runs `work` once input under way has landed. Meanwhile `isGuarded` is true in every gateway of this user. */
export async function whileGuarded<T>(env: Environment, work: () => Promise<T>): Promise<T> {
  return claiming(claimFolder(env, 'dialogs'), async () => {
    const hasLanded = await becomes(async () => !hasLiveClaim(claimFolder(env, 'input')), INPUT_ENDS_MS);
    if (!hasLanded) throw new UserError('Desktop input is still under way, so no dialog was opened. Try again.');
    return work();
  });
}

/** For input that lands some time after it is sent: no dialog opens until `send`, which must ask `isGuarded`, ends. */
export async function holdingDialogs(env: Environment, send: () => Promise<void>): Promise<void> {
  return claiming(claimFolder(env, 'input'), send);
}

/** Whether a gateway is waiting for a person to answer a dialog, which synthetic input must not do for them. */
export const isGuarded = (env: Environment): boolean => hasLiveClaim(claimFolder(env, 'dialogs'));
