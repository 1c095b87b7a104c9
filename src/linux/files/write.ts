import { randomUUID } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { access, type FileHandle, lstat, mkdir, open, rename, rm } from 'node:fs/promises';
import { codeOf } from '../../support/errors.ts';
import { FileRefusal } from './file-refusal.ts';
import { hold, type Place, regularFile, unlessAbsent } from './place.ts';

/** The file is no longer the one that was read. */
export class Changed extends FileRefusal {
  constructor() {
    super('something else keeps changing it. Try again when that has finished');
  }
}

/** Creates `names` one below the other in `folder`, and runs `use` with the last one held. */
export async function inNewFolders(
  folder: string,
  [name, ...below]: readonly string[],
  use?: (folder: string) => Promise<void>,
): Promise<void> {
  if (name === undefined) return use?.(folder);
  await mkdir(`${folder}/${name}`).catch((error) => {
    if (codeOf(error) !== 'EEXIST') throw error;
  });
  const made = await hold(`${folder}/${name}`, constants.O_NOFOLLOW | constants.O_DIRECTORY);
  try {
    await inNewFolders(made.path, below, use);
  } finally {
    await made.handle.close();
  }
}

async function takeOver(file: FileHandle, { uid, gid, mode }: Stats): Promise<void> {
  const own = await file.stat();
  if (own.uid !== uid || own.gid !== gid) {
    await file.chown(uid, gid).catch(() => {
      throw new FileRefusal("its owner or group would change, since the gateway's user cannot give files to them");
    });
  }
  // Not setuid or setgid: those were granted to the old content.
  await file.chmod(mode & 0o777);
  await file.sync();
}

const isSame = (a: Stats | undefined, b: Stats | undefined) =>
  a?.ino === b?.ino && a?.size === b?.size && a?.ctimeMs === b?.ctimeMs;

interface WriteOptions {
  /** Throws Changed if the file was touched or created since the place was found. */
  readonly ifUnchanged?: boolean;
  /** The mode and owner for a new file. */
  readonly like?: Stats;
}

/** Replaces or creates a file in one step, with any missing folders, and keeps its mode and owner. */
export async function writeAtomically(
  place: Place,
  bytes: Uint8Array,
  { ifUnchanged, like }: WriteOptions = {},
): Promise<void> {
  const old = place.entry && regularFile(place);
  const model = old?.stats ?? like;
  // A rename would replace a read-only file too.
  if (old) await access(old.path, constants.W_OK);
  await inNewFolders(place.folder.path, place.missing, async (folder) => {
    const [draft, target] = [`${folder}/.sysgate-${randomUUID()}`, `${folder}/${place.name}`];
    const file = await open(draft, 'wx', model ? 0o600 : 0o644);
    try {
      await file.writeFile(bytes);
      if (model) await takeOver(file, model);
      if (ifUnchanged && !isSame(old?.stats, await lstat(target).catch(unlessAbsent))) throw new Changed();
      await rename(draft, target);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    } finally {
      await file.close();
    }
  });
}
