import type { CallContext } from './context.ts';

const INTERVAL_MS = 1000;

/** Reports the seconds gone by and the latest `status` while `work` runs, if the client asked for progress. */
export async function withProgress<T>({ progress }: CallContext, status: () => string, work: Promise<T>): Promise<T> {
  if (!progress) return work;
  let seconds = 0;
  const timer = setInterval(() => progress({ progress: ++seconds, message: status() || 'Running' }), INTERVAL_MS);
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}
