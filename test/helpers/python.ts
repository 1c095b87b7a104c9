import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The Python beside the SDK's own command. */
export const python = process.env.PATH.split(':')
  .map((folder) => join(folder, 'mcp'))
  .filter(existsSync)
  .map((program) => join(dirname(realpathSync(program)), 'python'))
  .find(existsSync);
