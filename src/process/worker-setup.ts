import { writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';

/** The first step of a program that `NodeWorker` runs. */
export function setUpWorker(): void {
  // V8 has sized its heap by now. While the flag is set, Node compiles its own modules anew instead of using its cache.
  setFlagsFromString('--max-old-space-size=0');
  endWithParent();
  keepMemoryOutOfCoreDumps();
}

/** Watches from a thread of its own, since work that never yields would not notice the gateway's death. */
function endWithParent(): void {
  const watch = `setInterval(() => process.ppid === ${process.ppid} || process.kill(0, 'SIGKILL'), 250)`;
  new Worker(watch, { eval: true }).unref();
}

/** Node aborts when its heap is full. A model can cause that at will, and each dump would hold the whole heap. */
function keepMemoryOutOfCoreDumps(): void {
  try {
    writeFileSync('/proc/self/coredump_filter', '0');
  } catch {
    // Some containers lack the file. The worker can do its job all the same.
  }
}
