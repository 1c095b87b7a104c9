import { isUtf8 } from 'node:buffer';
import { UserError } from '../../support/errors.ts';
import { type ReadRange, readRange } from '../../support/read-range.ts';
import { isContinuationByte } from '../../support/utf8.ts';

const MAX_CHARACTER_BYTES = 4;
/** U+FFFD, which stands for a byte that is not UTF-8, takes three. */
const MAX_GROWTH = 3;
const NOTE_BYTES = 512;

export interface Page {
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly size: number;
  /** False if some bytes were not UTF-8. */
  readonly exact: boolean;
}

/** How much of a result of `maxOutputBytes` a page may fill, leaving room for a note. */
export const pageBytes = (maxOutputBytes: number): number => Math.max(maxOutputBytes - NOTE_BYTES, NOTE_BYTES);

export function checkOffset(offset: number, size: number): void {
  if (offset > size) throw new UserError(`offset ${offset} is past the end: there are ${size} bytes.`);
}

/** `index`, or the start of the character that a cut there would split. */
function boundaryAt(bytes: Buffer, index: number): number {
  for (let at = index; at >= 0 && index - at < MAX_CHARACTER_BYTES; at--) {
    const byte = bytes[at];
    if (byte === undefined || isContinuationByte(byte)) continue;
    // The leading ones of a character's first byte give its length.
    return at + Math.clz32(~(byte << 24)) > index ? at : index;
  }
  return index;
}

/**
 * Whole characters from `offset`: at most `limit` bytes of text, but at least one character.
 * The last character of a `growing` file may be half written, and is then left for the next page.
 */
export async function pageOf(read: ReadRange, offset: number, limit: number, { growing = false } = {}): Promise<Page> {
  const base = Math.max(0, offset - MAX_CHARACTER_BYTES);
  const { bytes, size } = await read(base, limit + 3 * MAX_CHARACTER_BYTES);
  checkOffset(offset, size);
  const start = offset === size ? bytes.length : boundaryAt(bytes, offset - base);
  const endAfter = (length: number): number => {
    const atEnd = start + length >= bytes.length;
    const end = atEnd && !growing ? bytes.length : boundaryAt(bytes, Math.min(start + length, bytes.length));
    if (end > start) return end;
    return atEnd ? bytes.length : endAfter(length + 1);
  };
  let end = endAfter(limit);
  if (Buffer.byteLength(bytes.toString('utf8', start, end)) > limit) end = endAfter(Math.floor(limit / MAX_GROWTH));
  const page = bytes.subarray(start, end);
  return { text: page.toString(), start: base + start, end: base + end, size, exact: isUtf8(page) };
}

export const readPage = (path: string, offset: number, limit: number, options?: { growing?: boolean }): Promise<Page> =>
  pageOf((start, length) => readRange(path, start, length), offset, limit, options);

export const THE_END = 'That is the end.';

/** The page, then a newline and one line in brackets that says where it lies and how to go on. */
export function pageWithNote({ text, start, end, size, exact }: Page, tool: string, atEnd = THE_END): string {
  const next = end < size ? `For more, call ${tool} again with offset ${end}.` : atEnd;
  return `${text}\n[Bytes ${start} to ${end} of ${size}.${exact ? '' : ' Bytes that are not UTF-8 show as \uFFFD.'} ${next}]`;
}
