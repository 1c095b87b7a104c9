import { type FSWatcher, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { UserError } from '../../support/errors.ts';
import { ancestry } from '../../support/paths.ts';

/**
 * hold.sh covers the common file programs. For any other, a command that changes nothing itself gives no result if a
 * name on the way to one of its paths was replaced while it ran.
 */
export async function unlessSwapped<Result>(paths: readonly string[], read: () => Promise<Result>): Promise<Result> {
  if (paths.length === 0) return read();
  // From the top, so that a folder's own name is watched before anything in it.
  const steps = new Set(paths.flatMap((path) => ancestry(path).reverse()));
  const watchers: FSWatcher[] = [];
  let swapped: string | undefined;
  for (const folder of new Set([...steps].map((step) => dirname(step)))) {
    try {
      const watcher = watch(folder, (event, name) => {
        if (event === 'rename' && name && steps.has(join(folder, name))) swapped ??= join(folder, name);
      });
      watchers.push(watcher.on('error', () => {}));
    } catch {
      // It does not exist yet, which the folder above will tell, or it may not be listed.
    }
  }
  try {
    const result = await read();
    // The kernel's notice may be due in this same turn of the loop.
    await setImmediate();
    if (!swapped) return result;
    throw new UserError(`${swapped} was moved or became a link while it was read, so there is no result. Call again.`);
  } finally {
    for (const watcher of watchers) watcher.close();
  }
}
