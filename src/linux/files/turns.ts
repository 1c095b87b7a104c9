import { Limiter, type Requester } from '../../support/limiter.ts';

const MAX_WAITING = 1000;
const BUSY = 'Too many changes to files are waiting. Try again shortly.';

// Kept for the whole process, so that tools from before and after a reload wait for each other.
const queues = new Map<string, { limiter: Limiter; users: number }>();

/** Runs the jobs that share a key one after another. */
export async function inTurn<T>(key: string, { signal, caller }: Requester, job: () => Promise<T>): Promise<T> {
  const queue = queues.get(key) ?? { limiter: new Limiter(1, MAX_WAITING, BUSY), users: 0 };
  queues.set(key, queue);
  queue.users++;
  try {
    return await queue.limiter.run(signal, job, caller?.name);
  } finally {
    if (--queue.users === 0) queues.delete(key);
  }
}
