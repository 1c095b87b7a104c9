import { lstat, realpath } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { codeOf } from '../../support/errors.ts';
import { isWithin } from '../../support/paths.ts';

/** The longest run of `names` from the start that leads somewhere, by halving: a long path has thousands of them. */
async function existingPart(names: readonly string[]): Promise<{ real: string; count: number }> {
  let found = { real: '/', count: 0 };
  for (let missing = names.length; missing - found.count > 1; ) {
    const count = Math.floor((found.count + missing) / 2);
    const real = await realpath(`/${names.slice(0, count).join('/')}`).catch(() => undefined);
    if (real) found = { real, count };
    else missing = count;
  }
  return found;
}

/** The real path that `path` has or would have once created. Nothing for a dangling link or a path through a file. */
async function realPathOfNew(path: string): Promise<string | undefined> {
  try {
    return await realpath(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') return undefined;
  }
  const names = path.split('/').filter(Boolean);
  const { real, count } = await existingPart(names);
  const [firstNew = '', ...later] = names.slice(count);
  const isDanglingLink = await lstat(join(real, firstNew)).catch(() => undefined);
  return isDanglingLink || later.includes('..') ? undefined : join(real, firstNew, ...later);
}

/** The real path of `path`, which is absolute or relative to `root`, or nothing if it does not stay inside `root`. */
export async function resolveWithin(root: string, path: string): Promise<string | undefined> {
  const realRoot = await realpath(root).catch(() => undefined);
  if (!realRoot) return undefined;
  // Not joined with path.join, which would fold "link/.." without looking at the link.
  const real = await realPathOfNew(isAbsolute(path) ? path : `${realRoot}/${path}`);
  return real && isWithin(realRoot, real) ? real : undefined;
}
