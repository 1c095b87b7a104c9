// What shell_read hides besides the gateway's own files: the hidden entries of each home, and keys.
import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt, trailOf } from '../../../linux/files/own/trail.ts';
import { holdsPrivateKey, isNamedAsKey, ownHomes } from '../../../linux/files/private-files.ts';
import { isHiddenName } from '../../../linux/files/walk.ts';
import { isWithin } from '../../../support/paths.ts';

/** Searching the whole disk for keys at each call would take minutes. */
const SEARCHED_FOLDERS = ['/etc', '/srv', '/opt', '/var/www'];
const MAX_SEARCHED_ENTRIES = 5000;
/** Each hidden path is a mount. */
const MAX_OPEN_HOMES = 8;
const MAX_KEYS_IN_FOLDER = 20;

const entriesOf = (folder: string): Promise<Dirent[] | undefined> =>
  readdir(folder, { withFileTypes: true }).catch(() => undefined);

/** The keys nearest to the top of `root`. */
async function keysIn(root: string, isHome: boolean): Promise<string[]> {
  const [keys, folders]: [string[], string[]] = [[], [root]];
  let searched = 0;
  for (const folder of folders) {
    if (searched > MAX_SEARCHED_ENTRIES) break;
    const entries = (await entriesOf(folder)) ?? [];
    searched += entries.length;
    const found: string[] = [];
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink() || (isHome && folder === root && isHiddenName(entry.name))) continue;
      const mayHoldKey = path.endsWith('.pem') || (isHome && !entry.name.includes('.'));
      if (isNamedAsKey(path) || (entry.isFile() && mayHoldKey && holdsPrivateKey(path))) found.push(path);
      else if (entry.isDirectory() && !/^(node_modules|\.git)$/.test(entry.name)) folders.push(path);
    }
    keys.push(...(found.length > MAX_KEYS_IN_FOLDER ? [folder] : found));
  }
  return keys;
}

/** The home itself, if it cannot be listed. A link counts where it leads to a file, or to another part of the home. */
async function hiddenEntriesOf(home: string): Promise<string[]> {
  const entries = await entriesOf(home);
  if (!entries) return [home];
  return entries
    .filter(({ name }) => isHiddenName(name))
    .map(({ name }) => trailOf(join(home, name)).end)
    .filter((path) => path !== home && (isWithin(home, path) || entryAt(path)?.isFile()));
}

export async function privatePaths(): Promise<{ hiddenEntries: string[]; keys: string[] }> {
  const others = ((await entriesOf('/home')) ?? []).map(({ name }) => trailOf(join('/home', name)).end);
  const all = [...new Set([...ownHomes(), '/root', ...others])].filter(
    (home) => home !== '/' && entryAt(home)?.isDirectory(),
  );
  const [homes, closed] = [all.slice(0, MAX_OPEN_HOMES), all.slice(MAX_OPEN_HOMES)];
  const hiddenEntries = await Promise.all(homes.map(hiddenEntriesOf));
  const keys = await Promise.all([
    ...SEARCHED_FOLDERS.map((folder) => keysIn(folder, false)),
    ...homes.map((home) => keysIn(home, true)),
  ]);
  return { hiddenEntries: [...hiddenEntries.flat(), ...closed], keys: keys.flat() };
}
