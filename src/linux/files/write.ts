import { randomUUID } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { access, type FileHandle, lstat, mkdir, open, rename, rm } from 'node:fs/promises';
import { codeOf } from '../../support/errors.ts';
import { copyAttributes } from './attributes.ts';
import { FileRefusal } from './file-refusal.ts';
import { type Held, hold, type Place, regularFile, unlessAbsent } from './place.ts';
import { findWriter } from './writers.ts';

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

/** Not setuid or setgid: those were granted to the old content. */
const PERMISSIONS = 0o777;
const SETS_IDS = 0o6000;

/** An edit could keep neither without reaching further than the roots allow: to another name, or another's rights. */
export function refuseUnlessPlain(links: number, mode: number): void {
  if (links > 1) {
    throw new FileRefusal(
      `it has ${links} names (hard links), and an edit would part it from the others. ` +
        'Its owner can put a copy in its place, or make the others symbolic links',
    );
  }
  if (mode & SETS_IDS) {
    throw new FileRefusal(
      'it is setuid or setgid, and those rights were granted to its old content. ' +
        'Its owner can take them off with "chmod ug-s", and grant them again after the edit',
    );
  }
}

/** Gives a new file the owner, mode, ACL and attributes of `model`. False if it got only the owner. */
async function takeOver(file: FileHandle, model: Held): Promise<boolean> {
  const { uid, gid, mode } = model.stats;
  const own = await file.stat();
  if (own.uid !== uid || own.gid !== gid) {
    await file.chown(uid, gid).catch(() => {
      throw new FileRefusal("its owner or group would change, since the gateway's user cannot give files to them");
    });
  }
  const isCopied = await copyAttributes(model.path, `/proc/self/fd/${file.fd}`);
  // Without its ACL, the mode could let in someone whom the model keeps out.
  await file.chmod(isCopied ? mode & PERMISSIONS : 0o600);
  return isCopied;
}

/** Changes the file itself, so all that belongs to it stays. */
async function overwrite({ path }: Held, bytes: Uint8Array): Promise<void> {
  const file = await open(path, 'r+');
  try {
    await file.writeFile(bytes);
    await file.truncate(bytes.length);
    await file.sync();
  } finally {
    await file.close();
  }
}

export async function refuseIfBeingWritten({ realPath }: Place): Promise<void> {
  const pid = await findWriter(realPath);
  if (pid === undefined) return;
  throw new FileRefusal(
    `process ${pid} has it open for writing, and what that writes next would be lost. Try again when it has closed the file`,
  );
}

const isSame = (a: Stats | undefined, b: Stats | undefined) =>
  a?.ino === b?.ino && a?.size === b?.size && a?.ctimeMs === b?.ctimeMs;

interface WriteOptions {
  /** Throws Changed if the file was touched or created since the place was found. */
  readonly ifUnchanged?: boolean;
  /** The file whose owner and rights a new file gets. */
  readonly like?: Held;
}

/**
 * Replaces or creates a file in one step, with any missing folders, and keeps its owner, mode, ACL and attributes.
 * Where those cannot be copied, the file is written over, once the draft has shown that there is room.
 */
export async function writeAtomically(
  place: Place,
  bytes: Uint8Array,
  { ifUnchanged, like }: WriteOptions = {},
): Promise<void> {
  const old = place.entry && regularFile(place);
  const model = old ?? like;
  if (old) {
    refuseUnlessPlain(old.stats.nlink, old.stats.mode);
    // A rename would replace a read-only file too.
    await access(old.path, constants.W_OK);
    await refuseIfBeingWritten(place);
  }
  await inNewFolders(place.folder.path, place.missing, async (folder) => {
    const [draft, target] = [`${folder}/.sysgate-${randomUUID()}`, `${folder}/${place.name}`];
    const file = await open(draft, 'wx', model ? 0o600 : 0o644);
    try {
      const isAlike = !model || (await takeOver(file, model));
      await file.writeFile(bytes);
      if (model) await file.sync();
      if (ifUnchanged && !isSame(old?.stats, await lstat(target).catch(unlessAbsent))) throw new Changed();
      if (isAlike || !old) return await rename(draft, target);
      await file.truncate();
      await overwrite(old, bytes);
    } finally {
      await file.close();
      await rm(draft, { force: true });
    }
  });
}
