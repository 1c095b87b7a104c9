import fs from 'node:fs';
import { isAbsolute, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveWithin } from '../../../src/linux/files/confine.ts';
import { withPlace } from '../../../src/linux/files/place.ts';
import { UserError } from '../../../src/support/errors.ts';
import { tempFolder } from '../../helpers/files.ts';
import { samples } from '../../helpers/quick.ts';

const O_PATH = 0o10000000;

// "root-b" begins like the root, and "alias" is a link to it. A leading slash stands for the folder that holds them.
const name = fc.constantFrom('a', 'a', 'a', 'b', 'b', 'c', '..', '..', '.', '', 'root', 'root-b');
const start = fc.constantFrom('', '', '', '', './', '../', '/root/', '/alias/', '/root-b/');
const path = fc
  .tuple(start, fc.array(name, { minLength: 1, maxLength: 3 }))
  .map(([first, names]) => first + names.join('/') || '.');
const { folder: tree } = fc.letrec((tie) => ({
  folder: fc.record({ a: tie('entry'), b: tie('entry') }),
  entry: fc.oneof({ maxDepth: 2 }, path, fc.constant(null), tie('folder'), path),
}));

/** An object is a folder, a string a link's target, and null a file. */
function plant(at, entry, spelled) {
  if (entry === null) return fs.writeFileSync(at, '');
  if (typeof entry === 'string') return fs.symlinkSync(spelled(entry), at);
  fs.mkdirSync(at);
  for (const [child, value] of Object.entries(entry)) plant(join(at, child), value, spelled);
}

/** Where the kernel itself arrives. Both of Node's realpath functions follow links in user space. */
function kernelPath(path, flags = 0) {
  try {
    const fd = fs.openSync(path, O_PATH | flags);
    const real = fs.readlinkSync(`/proc/self/fd/${fd}`);
    fs.closeSync(fd);
    return real;
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR', 'ELOOP'].includes(error.code)) throw error;
  }
}

const isIn = (root, real) => `${real}/`.startsWith(`${root}/`);

/** Tries paths in random trees. `check` names the kind of each case, and each of `kinds` must come up often. */
async function inRandomTrees(kinds, check) {
  const top = join(tempFolder(), 'top');
  const spelled = (path) => (isAbsolute(path) ? top + path : path);
  const seen = Object.fromEntries(kinds.map((kind) => [kind, 0]));
  const paths = fc.array(path, { minLength: 1, maxLength: 30, size: 'max' });
  await fc.assert(
    fc.asyncProperty(tree, tree, fc.constantFrom('root', 'alias'), paths, async (inner, outer, rootName, tried) => {
      fs.rmSync(top, { recursive: true, force: true });
      plant(top, { root: inner, 'root-b': outer, alias: 'root' }, spelled);
      const [given, root] = [join(top, rootName), join(top, 'root')];
      for (const path of tried.map(spelled)) {
        seen[await check({ given, root, path, whole: isAbsolute(path) ? path : `${root}/${path}` })]++;
      }
    }),
    { seed: 7, numRuns: Math.max(16, samples(80)) },
  );
  for (const kind of kinds) expect(seen[kind], kind).toBeGreaterThan(samples(10));
}

/** Where the kernel arrives after `mkdir -p`, which is then undone. Nothing is made outside `root`. */
function kernelPathOnceMade(root, whole) {
  const names = whole.split('/');
  const upTo = (count) => names.slice(0, count).join('/') || '/';
  const known = names.findIndex((_, index) => !kernelPath(upTo(index + 1)));
  const parent = kernelPath(`${upTo(known)}/`);
  if (!isIn(root, parent) || names.slice(known).includes('..')) return undefined;
  const first = join(parent, names[known]);
  if (fs.lstatSync(first, { throwIfNoEntry: false })) return undefined;
  fs.mkdirSync(join(parent, ...names.slice(known)), { recursive: true });
  const real = kernelPath(whole);
  fs.rmSync(first, { recursive: true });
  return real;
}

test('resolveWithin gives the path that the kernel reaches or would create, and only inside the root', () =>
  inRandomTrees(['inside', 'outside', 'new', 'broken'], async ({ given, root, path, whole }) => {
    const existing = kernelPath(whole);
    const real = existing ?? kernelPathOnceMade(root, whole);
    expect(await resolveWithin(given, path), path).toBe(isIn(root, real) ? real : undefined);
    if (existing) return isIn(root, existing) ? 'inside' : 'outside';
    return real ? 'new' : 'broken';
  }));

/** A way that leaves the root and comes back needs the root's name, so it breaks when that changes. */
function neverLeaves(root, path, flags) {
  const moved = `${root}-moved`;
  fs.renameSync(root, moved);
  const stays = !isAbsolute(path) && isIn(moved, kernelPath(`${moved}/${path}`, flags));
  fs.renameSync(moved, root);
  return stays;
}

const observe = async ({ realPath, folder, missing, name, entry }) => ({
  realPath,
  byFolder: join(fs.readlinkSync(folder.path), ...missing, name),
  held: entry && fs.readlinkSync(entry.path),
});

test.each([false, true])('a place is inside the root, and is where the kernel arrives (keepLink: %s)', (keepLink) =>
  inRandomTrees(['found', 'new', 'outside', 'loop'], async ({ given, root, path, whole }) => {
    // A place ignores a slash or dot at the end, where the kernel would follow a last link.
    const bare = (text) => text.replace(/(\/\.?)+$/, '');
    const flags = keepLink ? fs.constants.O_NOFOLLOW : 0;
    const place = await withPlace({ roots: [given], path, action: 'try', keepLink }, observe).catch((error) => error);
    if (place instanceof Error) {
      expect(place).toBeInstanceOf(UserError);
      expect(neverLeaves(root, bare(path), flags), place.message).toBe(false);
      return /outside|loop|not a folder/.exec(place.message)[0];
    }
    const { realPath, byFolder, held } = place;
    expect(isIn(root, realPath), path).toBe(true);
    expect(byFolder, path).toBe(realPath);
    expect(held, path).toBe(kernelPath(realPath, flags));
    // The kernel may arrive nowhere: a place also follows dangling links, and folds "missing/..".
    const real = kernelPath(bare(whole), flags) ?? kernelPathOnceMade(root, bare(whole));
    if (real && bare(whole) !== given) expect(realPath, path).toBe(real);
    return held ? 'found' : 'new';
  }),
);
