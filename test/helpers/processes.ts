import { readFileSync } from 'node:fs';

/** A zombie has ended; it only waits for its parent. */
export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
