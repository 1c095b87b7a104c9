import { createHash } from 'node:crypto';

/** Keeps thousands of states alive over `textWithoutRepeats`, where nothing can be cached. */
export const SLOW_PATTERN = `${'[0-7].{900}'.repeat(8)}[x-z]`;

export const textWithoutRepeats = (length) => createHash('shake256', { outputLength: length / 2 }).digest('hex');
