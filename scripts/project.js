import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '..');

export const readJson = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));

/** How esbuild loads the imports that end in "?raw". */
export const RAW_LOADERS = { '.sh': 'text', '.awk': 'text', '.pl': 'text' };
