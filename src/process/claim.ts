import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, ownIdentity } from './identity.ts';

let claimsMade = 0;

/** Whether a file in `folder`, other than `own`, is named after a living process. Those of the dead are removed. */
export function hasLiveClaim(folder: string, own?: string): boolean {
  return readdirSync(folder).some((name) => {
    if (name === own) return false;
    if (isAlive(name.replace(/\.\d+$/, ''))) return true;
    rmSync(join(folder, name), { force: true });
    return false;
  });
}

/** Leaves a file named after this process in `folder`. */
export function leaveClaim(folder: string): { name: string; release(): void } {
  const name = `${ownIdentity()}.${++claimsMade}`;
  writeFileSync(join(folder, name), '');
  return { name, release: () => rmSync(join(folder, name), { force: true }) };
}

/**
 * Mutual exclusion within and between processes: each claimant leaves its name, and goes ahead only if it then sees no
 * other. The name tells whether its process is alive, so a crash leaves no stale lock and no timeout can break a live
 * one. Gives the function that lets go, or nothing: try again after a random pause.
 */
export function tryClaim(folder: string): (() => void) | undefined {
  const { name, release } = leaveClaim(folder);
  let isWon = false;
  try {
    isWon = !hasLiveClaim(folder, name);
    return isWon ? release : undefined;
  } finally {
    if (!isWon) release();
  }
}
