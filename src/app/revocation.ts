// A reload waits for every file to hold still, and is refused if one of them has an error. Neither may keep a revoked
// credential alive, so the main file and the token files have this watcher of their own.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Access, narrowedAccess } from '../config/current-access.ts';
import { Sources } from '../config/sources.ts';
import type { Config } from '../config/types.ts';
import type { Log } from '../support/log.ts';

const POLL_MS = 250;
/** A whole reload is tried first, since it also brings in what replaces the revoked credential. */
const RELOAD_GRACE_MS = 900;

interface Target {
  readonly config: () => Config;
  readonly isStopped: () => boolean;
  reload(): Promise<unknown>;
  narrow(access: Access): void;
}

export async function watchRevocations(target: Target, log: Log): Promise<void> {
  let settled: Sources | undefined;
  let previous: string | undefined;

  async function poll(): Promise<void> {
    const { auth, roles } = target.config();
    if (typeof auth !== 'object' && !roles) return;
    if (settled && (await settled.look()) === settled.asLoaded) return;
    const sources = new Sources();
    const access = narrowedAccess(target.config(), sources);
    settled = access ? undefined : sources;
    // Two readings must agree, in case the first caught a file half written. A mere touch changes neither.
    const reading = JSON.stringify(access);
    const agrees = reading === previous;
    previous = reading;
    if (!access || !agrees) return;
    await Promise.race([target.reload(), sleep(RELOAD_GRACE_MS, undefined, { ref: false })]);
    const stillToTake = narrowedAccess(target.config(), new Sources());
    if (stillToTake) target.narrow(stillToTake);
  }

  while (!target.isStopped()) {
    await sleep(POLL_MS, undefined, { ref: false });
    await poll().catch((err) => log.error({ err }, 'Cannot look for revoked credentials'));
  }
}
