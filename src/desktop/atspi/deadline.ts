import { setMaxListeners } from 'node:events';

export const LATE = Symbol('late');

/** Gives up on `work` at the deadline or when `signal` aborts. `over` aborts then, and when the work ends. */
export async function within<T>(
  ms: number,
  signal: AbortSignal,
  work: (over: AbortSignal) => Promise<T>,
): Promise<T | typeof LATE> {
  signal.throwIfAborted();
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  let timer: NodeJS.Timeout | undefined;
  let cancel = () => {};
  try {
    return await new Promise<T | typeof LATE>((resolve, reject) => {
      timer = setTimeout(resolve, ms, LATE);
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
