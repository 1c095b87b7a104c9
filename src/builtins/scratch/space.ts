import { readdir, rmdir, unlink } from 'node:fs/promises';
import { editText, MAX_EDIT_BYTES } from '../../linux/files/edit.ts';
import { FileRefusal } from '../../linux/files/file-refusal.ts';
import type { OwnFiles } from '../../linux/files/own/list.ts';
import { type Page, readPage } from '../../linux/files/page.ts';
import { existing, type Place, type PlaceRequest, regularFile, withPlace } from '../../linux/files/place.ts';
import { decodeText } from '../../linux/files/text.ts';
import { inTurn } from '../../linux/files/turns.ts';
import { inNewFolders, writeAtomically } from '../../linux/files/write.ts';
import { maskPart, sealSecrets } from '../../masking/in-files.ts';
import { MAX_SECRET_BYTES } from '../../masking/known.ts';
import { runPattern } from '../../process/pattern/pool.ts';
import type { Requester } from '../../support/limiter.ts';
import { readRange } from '../../support/read-range.ts';
import { openQuota, type QuotaLimits, type Reserve } from './quota.ts';

export interface NewFile {
  readonly path: string;
  readonly bytes: Uint8Array;
}

interface Change {
  readonly pattern: string;
  readonly replacement: string;
  readonly all: boolean;
}

const NO_MATCH =
  'the pattern was not found in the file. ReadFile shows what it holds. A dot matches a newline only after (?s)';

/** A file whose lines end in CRLF is matched with LF, so that a dot leaves the CR, unless the pattern names one. */
async function replaced(old: Buffer, change: Change, requester: Requester) {
  const run = (bytes: Uint8Array, replacement: string) =>
    runPattern('replace', { ...change, bytes, replacement, maxBytes: MAX_EDIT_BYTES }, requester);
  if (!old.includes('\r\n') || /\r|\\r/.test(change.pattern)) return run(old, change.replacement);
  const { text, adopt, encode } = decodeText(old);
  const { bytes, count } = await run(Buffer.from(text), adopt(change.replacement));
  return { bytes: encode(Buffer.from(bytes).toString()), count };
}

async function replacedAroundSecrets(old: Buffer, change: Change, requester: Requester) {
  const { text, unseal } = sealSecrets(old.toString());
  const { bytes, count } = await replaced(Buffer.from(text), change, requester);
  return { bytes: Buffer.from(unseal(Buffer.from(bytes).toString(), MAX_EDIT_BYTES)), count };
}

/** A page can start or end inside a secret, so the text around it is searched too. */
async function maskedPage(path: string, offset: number, limit: number): Promise<Page> {
  const page = await readPage(path, offset, limit);
  const textAt = async (start: number, end: number) =>
    start < end ? (await readRange(path, start, end - start)).bytes.toString() : '';
  const before = await textAt(Math.max(0, page.start - MAX_SECRET_BYTES), page.start);
  const after = await textAt(page.end, Math.min(page.size, page.end + MAX_SECRET_BYTES));
  return { ...page, text: maskPart(page.text, before, after) };
}

/** One folder with a quota. Changes take turns, so that each is checked against what the last one left. */
export class ScratchSpace {
  constructor(
    private readonly root: string,
    private readonly limits: QuotaLimits,
    private readonly ownFiles: () => OwnFiles,
  ) {}

  read(path: string, offset: number, limit: number): Promise<Page> {
    return this.#at('read', path, (place) => maskedPage(regularFile(place).path, offset, limit));
  }

  /** Sorted names, folders with a trailing slash. */
  list(path: string): Promise<string[]> {
    return this.#at('list', path, async (place) => {
      const entries = await readdir(existing(place).path, { withFileTypes: true });
      return entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name)).sort();
    });
  }

  /** `onWritten` learns the size of the file that each one replaced, if any. */
  write(files: readonly NewFile[], requester: Requester, onWritten: (oldSize?: number) => void): Promise<void> {
    return this.#withQuota(requester, async (reserve) => {
      const where = this.#where();
      for (const { path, bytes } of files) {
        requester.signal.throwIfAborted();
        await withPlace({ ...where, path, action: 'write' }, async (place) => {
          if (path.endsWith('/')) throw new FileRefusal("it names a folder. Add the file's name");
          if (place.entry) reserve(bytes.length - regularFile(place).stats.size, 0);
          else reserve(bytes.length, place.missing.length + 1);
          await writeAtomically(place, bytes);
          onWritten(place.entry?.stats.size);
        });
      }
    });
  }

  /** Returns the number of matches replaced. */
  replace(path: string, change: Change, requester: Requester) {
    return editText({ ...this.#where(), path, requester }, async (old, place) => {
      const { bytes, count } = await replacedAroundSecrets(old, change, requester);
      if (count === 0) throw new FileRefusal(NO_MATCH);
      await this.#withQuota(requester, (reserve) => {
        reserve(bytes.length - old.length, 0);
        return writeAtomically(place, bytes, { ifUnchanged: true });
      });
      return count;
    });
  }

  createFolder(path: string, requester: Requester): Promise<void> {
    return this.#withQuota(requester, (reserve) =>
      this.#at('create', path, async ({ folder, missing, name, entry }) => {
        if (entry?.stats.isDirectory()) return;
        if (entry) throw new FileRefusal('a file has that name');
        reserve(0, missing.length + 1);
        await inNewFolders(folder.path, [...missing, name]);
      }),
    );
  }

  deleteFile(path: string, requester: Requester): Promise<void> {
    return this.#remove('delete', path, requester, (place) => {
      if (existing(place).stats.isDirectory()) throw new FileRefusal('it is a folder. Use RemoveDirectory');
      return unlink(`${place.folder.path}/${place.name}`);
    });
  }

  removeFolder(path: string, requester: Requester): Promise<void> {
    return this.#remove('remove', path, requester, (place) => {
      if (!existing(place).stats.isDirectory()) throw new FileRefusal('it is not a folder. Use DeleteFile');
      if (place.name === '.') throw new FileRefusal('it is the scratch space itself');
      return rmdir(`${place.folder.path}/${place.name}`);
    });
  }

  /** Inside the scratch space, none of the gateway's own files may be read either, so one guard serves every use. */
  #where(): Pick<PlaceRequest, 'roots' | 'guard'> {
    return { roots: [this.root], guard: this.ownFiles().guard('read') };
  }

  #at<T>(action: string, path: string, use: (place: Place) => Promise<T>): Promise<T> {
    return withPlace({ ...this.#where(), path, action }, use);
  }

  #remove(action: string, path: string, requester: Requester, use: (place: Place) => Promise<void>): Promise<void> {
    return inTurn(this.root, requester, () => withPlace({ ...this.#where(), path, action, keepLink: true }, use));
  }

  #withQuota(requester: Requester, change: (reserve: Reserve) => Promise<void>): Promise<void> {
    return inTurn(this.root, requester, async () => change(await openQuota(this.root, this.limits)));
  }
}
