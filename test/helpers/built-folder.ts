import { dirname } from 'node:path';
import { inject } from 'vitest';

// For the modules of scripts/bundled-modules.js.
globalThis.builtFolder = dirname(inject('program'));
