import { lstat, readdir, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { resolveWithin } from '../linux/files/confine.ts';
import { UserError } from '../support/errors.ts';
import { isWithin } from '../support/paths.ts';

export interface PathRule {
  readonly words: string;
  /** What must exist there already. */
  readonly kind?: 'file' | 'directory';
  /** The real path must stay in one of these folders, if there are any. A relative path starts at the first. */
  readonly roots: readonly string[];
  /** What a relative path starts from when there is no root. */
  readonly cwd: () => string;
  /** Whether a root itself is refused, so that `rm -rf` cannot be given it. */
  readonly excludesRoots?: boolean;
}

export const MAX_PATH_LENGTH = 4096;

async function resolveInRoots(roots: readonly string[], path: string): Promise<string | undefined> {
  const absolute = isAbsolute(path) ? path : `${roots[0]}/${path}`;
  const found = await Promise.all(roots.map((root) => resolveWithin(root, absolute)));
  return found.find(Boolean);
}

async function isRoot(roots: readonly string[], realPath: string): Promise<boolean> {
  const realRoots = await Promise.all(roots.map((root) => resolveWithin(root, root)));
  return realRoots.includes(realPath);
}

/** Completes "<name> …". */
export const NOT_THE_ROOT =
  'must name something inside the folder: only a tool with "readOnly: true" takes the folder of "under" itself';

/** The link inside a root by which `value` leaves it. Whether anything exists beyond the link makes no difference. */
async function linkLeadingOut(roots: readonly string[], value: string): Promise<string | undefined> {
  const target = resolve(roots[0] ?? '/', value);
  const root = roots.find((folder) => isWithin(folder, target));
  if (!root) return undefined;
  let path = root;
  for (const name of relative(root, target).split('/')) {
    path = join(path, name);
    const stats = await lstat(path).catch(() => undefined);
    if (!stats) return undefined;
    if (stats.isSymbolicLink() && !(await resolveInRoots(roots, path))) return path;
  }
  return undefined;
}

/** A confined path is passed on as its real path, so that the command gets the file that was checked. */
export async function checkPath(value: string, rule: PathRule): Promise<string> {
  const { words, kind, roots, cwd, excludesRoots } = rule;
  // One message for "missing" and "outside", so that a caller learns nothing of files beyond the root.
  const refusal = () => new UserError(`must be ${words}`);
  if (value === '' || value.length > MAX_PATH_LENGTH) throw refusal();
  const path = roots.length > 0 ? await resolveInRoots(roots, value) : value;
  const link = !path && (await linkLeadingOut(roots, value));
  if (link) throw new UserError(`must be ${words}, and ${link} is a link that leads out of that folder, or nowhere`);
  if (!path) throw refusal();
  if (excludesRoots && (await isRoot(roots, path))) throw new UserError(NOT_THE_ROOT);
  if (kind) {
    const stats = await stat(isAbsolute(path) ? path : `${cwd()}/${path}`).catch(() => undefined);
    if (!stats || stats.isDirectory() !== (kind === 'directory')) throw refusal();
  }
  return path;
}

export async function suggestPaths(prefix: string, { roots }: PathRule): Promise<string[]> {
  const typedFolder = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  const folder = await resolveInRoots(roots, typedFolder || '.');
  const entries = folder ? await readdir(folder, { withFileTypes: true }).catch(() => []) : [];
  return entries
    .map((entry) => `${typedFolder}${entry.name}${entry.isDirectory() ? '/' : ''}`)
    .filter((path) => path.startsWith(prefix))
    .sort();
}
