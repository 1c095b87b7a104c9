import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, ownIdentity } from '../process/identity.ts';
import { UserError } from '../support/errors.ts';

const WAIT_MS = 5000;

function hasRival(folder: string, own: string): boolean {
  return readdirSync(folder).some((name) => {
    if (name === own) return false;
    if (isAlive(name)) return true;
    rmSync(join(folder, name), { force: true });
    return false;
  });
}

/**
 * Mutual exclusion between processes: each leaves its name, and goes ahead only if it then sees no other. The name
 * tells whether its process is alive, so a crash leaves no stale lock and no timeout can break a live one.
 */
export async function withLock<T>(folder: string, work: () => T): Promise<T> {
  const own = ownIdentity();
  const giveUpAt = performance.now() + WAIT_MS;
  while (performance.now() < giveUpAt) {
    writeFileSync(join(folder, own), '');
    try {
      if (!hasRival(folder, own)) return work();
    } finally {
      rmSync(join(folder, own), { force: true });
    }
    await sleep(2 + Math.random() * 20);
  }
  throw new UserError(`Another gateway is holding the lock in ${folder}. Try again, or stop that gateway.`);
}
