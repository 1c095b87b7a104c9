import { lstat, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { codeOf } from '../../support/errors.ts';
import { isWithin } from '../../support/paths.ts';

/** The real path that `path` has or would have once created. Nothing for a dangling link or a path through a file. */
async function realPathOfNew(path: string): Promise<string | undefined> {
  try {
    return await realpath(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || basename(path) === '..') return undefined;
    const parent = await realPathOfNew(dirname(path));
    const real = parent && join(parent, basename(path));
    return real && !(await lstat(real).catch(() => undefined)) ? real : undefined;
  }
}

/** The real path of `path`, which is absolute or relative to `root`, or nothing if it does not stay inside `root`. */
export async function resolveWithin(root: string, path: string): Promise<string | undefined> {
  const realRoot = await realpath(root).catch(() => undefined);
  if (!realRoot) return undefined;
  // Not joined with path.join, which would fold "link/.." without looking at the link.
  const real = await realPathOfNew(isAbsolute(path) ? path : `${realRoot}/${path}`);
  return real && isWithin(realRoot, real) ? real : undefined;
}
