import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '../..');

/** Builds the product once per run, in a folder of its own so that a server running from dist/ is left alone. */
export default function setup({ provide }) {
  const folder = join(root, `.test-build-${process.pid}`);
  const remove = () => rmSync(folder, { recursive: true, force: true });
  process.once('exit', remove);
  execFileSync(process.execPath, [join(root, 'scripts/build.js'), folder], { stdio: 'inherit' });
  // No test may leave task state in the real home folder.
  process.env.XDG_STATE_HOME = join(folder, 'state');
  provide('program', join(folder, 'sysgate.js'));
  return remove;
}
