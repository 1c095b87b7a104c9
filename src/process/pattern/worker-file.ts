import { join } from 'node:path';

/** The build puts the worker beside the rest of the bundle. */
export const patternWorkerFile: string = join(import.meta.dirname, 'pattern-worker.js');
