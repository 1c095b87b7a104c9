import { createHash } from 'node:crypto';

/** A short mark by which two processes can tell that they hold the same data. */
export const digestOf = (data: unknown): string =>
  createHash('sha256').update(JSON.stringify(data)).digest('hex').slice(0, 32);
