import { setTimeout as sleep } from 'node:timers/promises';

/** Whether `condition` came true within `ms`. */
export async function becomes(
  condition: () => Promise<boolean>,
  ms: number,
  signal?: AbortSignal,
  pollMs = 10,
): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (!(await condition())) {
    signal?.throwIfAborted();
    if (performance.now() > deadline) return false;
    await sleep(pollMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
  return true;
}

/** What `work` gives, or nothing once `ms` have passed. The work goes on, and may be waited for again. */
export function inTime<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, ms, undefined);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Stops waiting for `work` on abort. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = () => reject(signal.reason);
    if (signal.aborted) leave();
    signal.addEventListener('abort', leave, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', leave));
  });
}

/** Resolves once one of the signals has aborted. */
export function untilAborted(...signals: AbortSignal[]): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      for (const signal of signals) signal.removeEventListener('abort', finish);
      resolve();
    };
    for (const signal of signals) signal.addEventListener('abort', finish);
    if (signals.some(({ aborted }) => aborted)) finish();
  });
}
