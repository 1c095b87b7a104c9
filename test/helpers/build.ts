import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sourceDigest } from '../../scripts/stamp.js';

const root = join(import.meta.dirname, '../..');
const keptBuilds = join(root, 'node_modules/.cache/sysgate');
const remove = (folder) => rmSync(folder, { recursive: true, force: true });

/** Replaces the kept build. The copy gets its name only when it is whole, as another run may be starting. */
function keep(build, kept) {
  remove(keptBuilds);
  mkdirSync(keptBuilds, { recursive: true });
  const copy = mkdtempSync(join(keptBuilds, 'copy-'));
  cpSync(build, join(copy, 'build'), { recursive: true });
  if (!existsSync(kept)) renameSync(join(copy, 'build'), kept);
  remove(copy);
}

/**
 * Gives each run the built product in a folder of its own, so that a server running from dist/ is left alone.
 * It is built again only when something that it is made from has changed.
 */
export default function setup({ provide }) {
  const folder = join(root, `.test-build-${process.pid}`);
  process.once('exit', () => remove(folder));
  const kept = join(keptBuilds, sourceDigest());
  if (existsSync(kept)) {
    cpSync(kept, folder, { recursive: true });
  } else {
    execFileSync(process.execPath, [join(root, 'scripts/build.js'), folder], { stdio: 'inherit' });
    keep(folder, kept);
  }
  // No test may leave task state in the real home folder.
  process.env.XDG_STATE_HOME = join(folder, 'state');
  provide('program', join(folder, 'sysgate.js'));
  return () => remove(folder);
}
