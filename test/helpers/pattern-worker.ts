import { dirname, join } from 'node:path';
import { inject, vi } from 'vitest';

// A worker process cannot load TypeScript, so source under test starts the bundled one.
vi.mock('../../src/process/pattern/worker-file.ts', () => ({
  patternWorkerFile: join(dirname(inject('program')), 'pattern-worker.js'),
}));
