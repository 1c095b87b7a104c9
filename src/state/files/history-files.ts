import { constants, type FileHandle, open, readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, parse } from 'node:path';
import { GapError } from '../../audit/history.ts';
import { codeOf, messageOf } from '../../support/errors.ts';
import { type Content, gzipContent, linesBackwards, plainContent } from './history-reader.ts';

/** What logrotate adds to a name: a count as in `.2`, or a date as in `-20261201` or `.2026-12-01`. */
const ROTATION_MARK = /^[.-]\d[\d_-]*$/;
const COUNT = /^\.\d{1,5}$/;
const COMPRESSION = /\.(gz|xz|zst|bz2)$/;
const MAX_LISTINGS = 10;

interface Copy {
  readonly path: string;
  /** Empty for a file that was only compressed. */
  readonly mark: string;
  readonly modifiedMs: number;
  readonly inode: number;
}

/** A file that is open, or the reason why it is not. */
type Opened = { readonly path: string } & ({ readonly file: FileHandle } | { readonly error: unknown });

/** The mark stands at the end of the name or, with logrotate's `extension`, before the extension. */
function markIn(name: string, livePath: string): string | undefined {
  const { base, name: stem, ext } = parse(livePath);
  const bare = name.replace(COMPRESSION, '');
  if (bare === base) return name === base ? undefined : '';
  const atEnd = bare.startsWith(base) ? bare.slice(base.length) : '';
  const inside = bare.startsWith(stem) && bare.endsWith(ext) ? bare.slice(stem.length, bare.length - ext.length) : '';
  return [atEnd, inside].find((mark) => ROTATION_MARK.test(mark));
}

/** By name where the names can be compared, since a file that was copied here has lost its time. */
function newestFirst(a: Copy, b: Copy): number {
  const areAlike = a.mark && b.mark && COUNT.test(a.mark) === COUNT.test(b.mark);
  if (!areAlike) return b.modifiedMs - a.modifiedMs;
  const rising = a.mark.localeCompare(b.mark, 'en', { numeric: true });
  return COUNT.test(a.mark) ? rising : -rising;
}

async function rotatedCopies(livePath: string): Promise<Copy[]> {
  const folder = dirname(livePath);
  const names = new Set(await readdir(folder));
  const copies: Copy[] = [];
  for (const name of names) {
    const mark = markIn(name, livePath);
    const isBeingCompressed = mark && COMPRESSION.test(name) && names.has(name.replace(COMPRESSION, ''));
    if (mark === undefined || isBeingCompressed) continue;
    const path = join(folder, name);
    const stats = await stat(path).catch(() => undefined);
    copies.push({ path, mark, modifiedMs: stats?.mtimeMs ?? 0, inode: stats?.ino ?? 0 });
  }
  return copies.sort(newestFirst);
}

/** Without the flag, opening a named pipe would wait for a writer. */
const opened = (path: string): Promise<Opened> =>
  open(path, constants.O_RDONLY | constants.O_NONBLOCK).then(
    (file) => ({ path, file }),
    (error) => ({ path, error }),
  );

const closeAll = (files: readonly Opened[]) => Promise.all(files.map((each) => 'file' in each && each.file.close()));

/** Opens all copies at a moment when none is renamed. After that, no rotation can take one away. */
async function openCopies(livePath: string): Promise<Opened[]> {
  const identityOf = (copies: readonly Copy[]) => copies.map(({ path, inode }) => `${inode} ${path}`).join();
  for (let listing = 0; listing < MAX_LISTINGS; listing++) {
    const copies = await rotatedCopies(livePath);
    const files = await Promise.all(copies.map(({ path }) => opened(path)));
    const afterwards = await rotatedCopies(livePath).catch(() => []);
    if (identityOf(afterwards) === identityOf(copies)) return files;
    await closeAll(files);
  }
  throw new Error('its files are being rotated; search again');
}

async function contentOf(source: Opened, signal?: AbortSignal): Promise<Content> {
  if ('error' in source) throw source.error;
  const { file, path } = source;
  const stats = await file.stat();
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (path.endsWith('.gz')) return gzipContent(file, signal);
  if (COMPRESSION.test(path)) throw new Error('only gzip is read; unpack it');
  return plainContent(file, stats.size);
}

/** Tells a file that has been read, after a rotation has renamed, copied or compressed it. */
const firstLineOf = async (content: Content) => /.*"time".*/.exec((await content.head()).toString())?.[0];

/** The files that could not be read whole, so far. */
export class Gaps {
  readonly #faults: string[] = [];

  add(path: string, error: unknown): void {
    if (codeOf(error) !== 'ENOENT') this.#faults.push(`${basename(path)} (${messageOf(error)})`);
  }

  get message(): string | undefined {
    return this.#faults.length > 0 ? `Part of the history cannot be read: ${this.#faults.join(', ')}.` : undefined;
  }

  throwIfAny(): void {
    if (this.message) throw new GapError(this.message);
  }
}

/** Batches of lines from the audit file and then its rotated copies. What cannot be read is thrown at the end. */
export async function* linesNewestFirst(
  livePath: string,
  gaps = new Gaps(),
  signal?: AbortSignal,
): AsyncGenerator<string[]> {
  const firstLines = new Set<string>();

  async function* linesOf(source: Opened): AsyncGenerator<string[]> {
    try {
      const content = await contentOf(source, signal);
      const firstLine = await firstLineOf(content);
      if (firstLine && firstLines.has(firstLine)) return;
      if (firstLine) firstLines.add(firstLine);
      if (content.fault) gaps.add(source.path, content.fault);
      yield* linesBackwards(content.backwards());
    } catch (error) {
      gaps.add(source.path, error);
    }
  }

  const live = await opened(livePath);
  let copies: Opened[] = [];
  try {
    yield* linesOf(live);
    copies = (await openCopies(livePath).catch((error) => gaps.add(dirname(livePath), error))) ?? [];
    for (const copy of copies) yield* linesOf(copy);
  } finally {
    await closeAll([live, ...copies]);
  }
  gaps.throwIfAny();
}
