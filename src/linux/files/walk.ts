import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { resolveWithin } from './confine.ts';

/** The real path of `path` if it is a regular file that stays inside `root`. */
export async function fileWithin(root: string, path: string): Promise<string | undefined> {
  const real = await resolveWithin(root, path);
  return real && (await stat(real).catch(() => undefined))?.isFile() ? real : undefined;
}

export const isHiddenName = (name: string): boolean => name.startsWith('.');

/**
 * The files below `root` that are not hidden, as lists of names, in sorted order, from just past `after`. Links to
 * folders are not followed, so that the walk cannot loop. A link to a file comes with its real `target`.
 */
export async function* walkFiles(
  root: string,
  after: readonly string[] = [],
  parents: readonly string[] = [],
): AsyncGenerator<{ names: string[]; target?: string }> {
  const [resumeAt = '', ...resumeBelow] = after;
  const entries = await readdir(join(root, ...parents), { withFileTypes: true }).catch(() => []);
  const remaining = entries.filter(({ name }) => name >= resumeAt && !isHiddenName(name));
  for (const entry of remaining.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const names = [...parents, entry.name];
    if (entry.isDirectory()) yield* walkFiles(root, entry.name === resumeAt ? resumeBelow : [], names);
    else if (entry.name === resumeAt) continue;
    else if (entry.isFile()) yield { names };
    else if (entry.isSymbolicLink()) {
      const target = await fileWithin(root, join(...names));
      if (target) yield { names, target };
    }
  }
}
