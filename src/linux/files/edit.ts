import { isUtf8 } from 'node:buffer';
import type { Requester } from '../../support/limiter.ts';
import { readRange } from '../../support/read-range.ts';
import { formatBytes } from '../../support/units.ts';
import { FileRefusal } from './file-refusal.ts';
import { type Place, type PlaceRequest, regularFile, withPlace } from './place.ts';
import { inTurn } from './turns.ts';
import { Changed } from './write.ts';

/** The largest file that is edited, before and after, since all of it is held in memory. */
export const MAX_EDIT_BYTES = 16 * 1024 * 1024;
const MAX_ATTEMPTS = 3;

interface EditRequest extends Pick<PlaceRequest, 'roots' | 'path' | 'guard'> {
  readonly requester: Requester;
}

export async function readText(place: Place): Promise<Buffer> {
  const { path, stats } = regularFile(place);
  if (stats.size > MAX_EDIT_BYTES)
    throw new FileRefusal(`it is larger than the limit of ${formatBytes(MAX_EDIT_BYTES)}`);
  return checkText((await readRange(path, 0, stats.size)).bytes);
}

export function checkText(bytes: Buffer): Buffer {
  if (!isUtf8(bytes)) throw new FileRefusal('it is not UTF-8 text, and an edit would damage it');
  return bytes;
}

/**
 * Gives a text file's bytes to `edit`, which saves with `writeAtomically` and `ifUnchanged`. Edits of one file take
 * turns, and one that another writer overtook starts again.
 */
export async function editText<T>(
  { requester, ...where }: EditRequest,
  edit: (bytes: Buffer, place: Place) => Promise<T>,
): Promise<T> {
  const request = { ...where, action: 'edit' };
  const attempt = async (number: number): Promise<T> => {
    const done = await withPlace(request, async (place) => {
      try {
        return { result: await edit(await readText(place), place) };
      } catch (error) {
        if (!(error instanceof Changed) || number === MAX_ATTEMPTS) throw error;
        return undefined;
      }
    });
    return done ? done.result : attempt(number + 1);
  };
  const realPath = await withPlace(request, async (place) => place.realPath);
  return inTurn(`edit ${realPath}`, requester, () => attempt(1));
}
