import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };

export const version: string = manifest.version;

/** The path of a file that ships with sysgate, such as `config/default.yaml`. */
export function packagedPath(relativePath: string): string {
  // The bundle and the source lie at different depths below the package's root.
  let folder = import.meta.dirname;
  while (folder !== '/' && !existsSync(join(folder, 'package.json'))) folder = dirname(folder);
  return join(folder, relativePath);
}
