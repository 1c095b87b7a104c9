// A deadline is there to give up on an application that is frozen. On an overloaded machine one that works may spend
// most of its time waiting for a processor, and that time is not held against it.
import { readFileSync } from 'node:fs';

const NS_PER_MS = 1e6;

/** How long the process's main thread has waited for a processor in all. 0 if the kernel does not say. */
function queuedMs(pid: number | undefined): number {
  if (pid === undefined) return 0;
  try {
    return Number(readFileSync(`/proc/${pid}/schedstat`, 'latin1').split(' ')[1]) / NS_PER_MS || 0;
  } catch {
    return 0;
  }
}

/** Gives a function that tells how long the application and the gateway have waited since now. */
export function watchStarvation(pid: number | undefined): () => number {
  const total = () => queuedMs(pid) + queuedMs(process.pid);
  const before = total();
  return () => Math.max(0, total() - before);
}
