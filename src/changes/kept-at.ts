// Which gateway has the copies of a change that was made on a gateway's own machine.
import { lstat, mkdir, symlink, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../config/types.ts';
import { codeOf } from '../support/errors.ts';

export const keptHere = ({ stateDir }: Config): string => `${hostname()}:${stateDir}`;

export const storeIn = (stateDir: string): string => join(stateDir, 'changes');

/**
 * Whether this gateway can work on the change. That of another replica on this machine, and of this user, is linked
 * into its own store, where the script then finds it.
 */
export async function reachChange(config: Config, id: string, keptAt: string): Promise<boolean> {
  if (keptAt === keptHere(config)) return true;
  const thisMachine = `${hostname()}:`;
  if (!keptAt.startsWith(thisMachine)) return false;
  const theirs = join(storeIn(keptAt.slice(thisMachine.length)), id);
  const stats = await lstat(theirs).catch(() => undefined);
  if (!stats?.isDirectory() || stats.uid !== process.geteuid?.()) return false;
  const store = storeIn(config.stateDir);
  await mkdir(store, { recursive: true, mode: 0o700 });
  try {
    await symlink(theirs, join(store, id));
    // As add_to_index in script/journal.sh writes it, so that the link goes when it is old.
    await writeFile(join(store, `kept.${Math.floor(Date.now() / 1000)}.0.0.${id}`), '');
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  return true;
}
