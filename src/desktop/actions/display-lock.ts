import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { privateFolder } from '../../linux/private-folder.ts';
import { tryClaim } from '../../process/claim.ts';
import { UserError } from '../../support/errors.ts';
import type { Connection } from '../types.ts';

const WAIT_MS = 3000;

/** ":0", ":0.1" and "unix:0" share one keyboard. */
const displayName = (env: Connection['env']): string =>
  env.WAYLAND_DISPLAY?.replace(/.*\//, '') ?? (env.DISPLAY ?? '').replace(/^unix:/, ':').replace(/(:\d+)\.\d+$/, '$1');

function lockFolder(env: Connection['env']): string {
  const name = `sysgate-lease-${process.getuid?.()}-${encodeURIComponent(displayName(env))}`;
  return privateFolder(join(env.XDG_RUNTIME_DIR ?? '/tmp', name), "The desktop's lease cannot be kept");
}

/** `attempt` must act in the same tick in which it succeeds, or another waiter could succeed too. */
async function retry(attempt: () => boolean, refusal: string, signal: AbortSignal): Promise<void> {
  const giveUpAt = performance.now() + WAIT_MS;
  signal.throwIfAborted();
  while (!attempt()) {
    if (performance.now() > giveUpAt) throw new UserError(refusal);
    await sleep(5 + Math.random() * 30);
    signal.throwIfAborted();
  }
}

/** One caller's hold on a display, which shuts out every other caller and gateway. */
export class DisplayLock {
  #held: { readonly release: () => void; readonly recovered: Promise<void> } | undefined;
  #holders = 0;
  #isActing = false;

  /** May be nested. */
  async hold<T>({ env, screen }: Connection, work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const take = () => {
      const release = this.#held ? undefined : tryClaim(lockFolder(env));
      if (release) this.#held = { release, recovered: screen.recover(signal) };
      if (this.#held) this.#holders++;
      return this.#held !== undefined;
    };
    const refusal = 'Another caller is using this desktop, so nothing was sent. Wait, look again, and then retry.';
    await retry(take, refusal, signal);
    try {
      await this.#held?.recovered;
      return await work();
    } finally {
      if (--this.#holders === 0) {
        this.#held?.release();
        this.#held = undefined;
      }
    }
  }

  /** Also keeps the caller's own parallel actions from mixing their keys. */
  async holdAlone<T>(connection: Connection, work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const take = () => {
      if (this.#isActing) return false;
      this.#isActing = true;
      return true;
    };
    await retry(take, 'Your previous action is still under way, so nothing was sent. Wait for it to end.', signal);
    try {
      return await this.hold(connection, work, signal);
    } finally {
      this.#isActing = false;
    }
  }
}
