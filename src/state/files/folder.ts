import { accessSync, chmodSync, constants, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const PARTS = ['tasks', 'output', 'lock'];

/** Makes the state folder, private to this user, or throws. */
export function createStateFolder(stateDir: string): void {
  for (const part of PARTS) {
    const folder = join(stateDir, part);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { uid, mode } = statSync(folder);
    if (uid !== process.getuid?.()) throw new Error(`${folder} belongs to another user`);
    if (mode & 0o077) chmodSync(folder, 0o700);
    accessSync(folder, constants.W_OK);
  }
  // A folder that holds other things, such as a home folder, is not ours to close.
  const { uid, mode } = statSync(stateDir);
  const isOurs = uid === process.getuid?.() && !(mode & 0o1000) && readdirSync(stateDir).length === PARTS.length;
  if (mode & 0o077 && isOurs) chmodSync(stateDir, 0o700);
}
