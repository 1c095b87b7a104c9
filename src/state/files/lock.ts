import { setTimeout as sleep } from 'node:timers/promises';
import { tryClaim } from '../../process/claim.ts';
import { UserError } from '../../support/errors.ts';

const WAIT_MS = 5000;

/** Runs `work` while no other process holds the lock in `folder`. */
export async function withLock<T>(folder: string, work: () => T | Promise<T>): Promise<T> {
  const giveUpAt = performance.now() + WAIT_MS;
  while (performance.now() < giveUpAt) {
    const release = tryClaim(folder);
    try {
      if (release) return await work();
    } finally {
      release?.();
    }
    await sleep(2 + Math.random() * 20);
  }
  throw new UserError(`Another gateway is holding the lock in ${folder}. Try again, or stop that gateway.`);
}
