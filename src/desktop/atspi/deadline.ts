import { setMaxListeners } from 'node:events';

export const LATE = Symbol('late');

/** The most that a deadline is stretched, as a multiple of itself. */
const MAX_STRETCH = 4;

/**
 * Gives up on `work` at the deadline or when `signal` aborts. `over` aborts then, and when the work ends.
 * `excusedMs` tells how much of the time so far does not count.
 */
export async function within<T>(
  ms: number,
  signal: AbortSignal,
  work: (over: AbortSignal) => Promise<T>,
  excusedMs: () => number = () => 0,
): Promise<T | typeof LATE> {
  signal.throwIfAborted();
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  let timer: NodeJS.Timeout | undefined;
  let cancel = () => {};
  try {
    return await new Promise<T | typeof LATE>((resolve, reject) => {
      const began = performance.now();
      const expire = () => {
        const left = began + Math.min(ms + excusedMs(), ms * MAX_STRETCH) - performance.now();
        if (left > 1) timer = setTimeout(expire, left);
        else resolve(LATE);
      };
      timer = setTimeout(expire, ms);
      cancel = () => reject(signal.reason);
      signal.addEventListener('abort', cancel);
      work(over.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', cancel);
    over.abort();
  }
}
