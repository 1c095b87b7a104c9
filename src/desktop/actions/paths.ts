import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { UserError } from '../../support/errors.ts';
import type { Connection } from '../types.ts';
import { quote } from '../view/format.ts';

/** The absolute path of a file or folder that is there. `~/` is the user's home. */
export function existingPath(given: string, { HOME }: Connection['env']): string {
  const path = HOME && given.startsWith('~/') ? join(HOME, given.slice(2)) : given;
  if (!isAbsolute(path)) throw new UserError(`${quote(given)} is no full path. Give one that starts with / or ~/.`);
  if (!existsSync(path)) throw new UserError(`There is no file ${quote(path)}. Check the path.`);
  return path;
}
