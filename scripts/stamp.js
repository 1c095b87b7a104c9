// A digest of everything that a build reads and of the Node that its code cache is for,
// kept beside the bundle to tell whether it is current.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './project.js';

const INPUTS = ['src', 'config', 'scripts', 'package.json', 'package-lock.json', 'tsconfig.json'];
const stampIn = (outdir) => join(outdir, '.stamp');

export function sourceDigest() {
  const hash = createHash('sha256').update(process.version);
  const add = (name) => {
    const path = join(root, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) for (const entry of readdirSync(path).sort()) add(join(name, entry));
    else if (stats?.isFile()) hash.update(`${name}\0${stats.size}\0`).update(readFileSync(path));
  };
  INPUTS.forEach(add);
  return hash.digest('hex');
}

export const writeStamp = (outdir, digest) => writeFileSync(stampIn(outdir), digest);

export const isCurrent = (outdir) =>
  existsSync(stampIn(outdir)) && readFileSync(stampIn(outdir), 'utf8') === sourceDigest();
