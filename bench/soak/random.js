import { createHash } from 'node:crypto';

/** Gives whole numbers below a bound. They depend on `key` alone, so not on the order in which calls finish. */
export function randomFor(...key) {
  let drawn = 0;
  return (bound) => createHash('sha256').update(`${key} ${drawn++}`).digest().readUInt32BE() % bound;
}
