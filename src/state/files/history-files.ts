import { constants, type FileHandle, open, readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, parse } from 'node:path';
import { codeOf, messageOf, UserError } from '../../support/errors.ts';
import { gzipBackwards, linesBackwards, plainBackwards } from './history-reader.ts';

/** What logrotate adds to a name: a count as in `.2`, or a date as in `-20261201` or `.2026-12-01`. */
const ROTATION_MARK = /^[.-]\d[\d_-]*$/;
const COUNT = /^\.\d{1,5}$/;
const COMPRESSION = /\.(gz|xz|zst|bz2)$/;

interface Copy {
  readonly path: string;
  readonly mark: string;
  readonly modifiedMs: number;
}

/** The mark stands at the end of the name or, with logrotate's `extension`, before the extension. */
function markIn(name: string, livePath: string): string | undefined {
  const { base, name: stem, ext } = parse(livePath);
  const bare = name.replace(COMPRESSION, '');
  const atEnd = bare.startsWith(base) ? bare.slice(base.length) : '';
  const inside = bare.startsWith(stem) && bare.endsWith(ext) ? bare.slice(stem.length, bare.length - ext.length) : '';
  return [atEnd, inside].find((mark) => ROTATION_MARK.test(mark));
}

/** By name where the names can be compared, since a file that was copied here has lost its time. */
function newestFirst(a: Copy, b: Copy): number {
  if (COUNT.test(a.mark) !== COUNT.test(b.mark)) return b.modifiedMs - a.modifiedMs;
  const rising = a.mark.localeCompare(b.mark, 'en', { numeric: true });
  return COUNT.test(a.mark) ? rising : -rising;
}

async function rotatedCopies(livePath: string): Promise<string[]> {
  const folder = dirname(livePath);
  const names = new Set(await readdir(folder));
  const copies: Copy[] = [];
  for (const name of names) {
    const mark = markIn(name, livePath);
    const isBeingCompressed = COMPRESSION.test(name) && names.has(name.replace(COMPRESSION, ''));
    if (!mark || isBeingCompressed) continue;
    const path = join(folder, name);
    copies.push({ path, mark, modifiedMs: (await stat(path).catch(() => undefined))?.mtimeMs ?? 0 });
  }
  return copies.sort(newestFirst).map(({ path }) => path);
}

async function chunksOf(file: FileHandle, path: string, alreadyRead: Set<number>) {
  const stats = await file.stat();
  if (!stats.isFile()) throw new Error('it is not a regular file');
  // A rotation during the search gives a file that has been read a new name.
  if (alreadyRead.has(stats.ino)) return [];
  alreadyRead.add(stats.ino);
  if (path.endsWith('.gz')) return gzipBackwards(file);
  if (COMPRESSION.test(path)) throw new Error('only gzip is read; unpack it');
  return plainBackwards(file, stats.size);
}

/** Batches of lines from the audit file and then its rotated copies. What cannot be read is reported at the end. */
export async function* linesNewestFirst(livePath: string): AsyncGenerator<string[]> {
  const alreadyRead = new Set<number>();
  const faults: string[] = [];
  const note = (path: string, error: unknown): never[] => {
    if (codeOf(error) !== 'ENOENT') faults.push(`${basename(path)} (${messageOf(error)})`);
    return [];
  };

  async function* linesOf(path: string): AsyncGenerator<string[]> {
    let file: FileHandle | undefined;
    try {
      // Without the flag, opening a named pipe would wait for a writer.
      file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
      yield* linesBackwards(await chunksOf(file, path, alreadyRead));
    } catch (error) {
      note(path, error);
    } finally {
      await file?.close();
    }
  }

  yield* linesOf(livePath);
  const copies = await rotatedCopies(livePath).catch((error) => note(dirname(livePath), error));
  for (const path of copies) yield* linesOf(path);
  if (faults.length > 0) throw new UserError(`Part of the history cannot be read: ${faults.join(', ')}.`);
}
