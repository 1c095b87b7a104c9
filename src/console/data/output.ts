// All that a call printed, to page through, search and download.
import { textOf } from '../../catalog/content.ts';
import { literalPattern } from '../../support/quoting.ts';
import type { ReadRange } from '../../support/read-range.ts';
import type { Visit } from '../site.ts';
import type { CurrentCall } from './call.ts';

export const PAGE_BYTES = 256 * 1024;
export const MAX_SEARCH_LENGTH = 200;
const MAX_MATCHES = 200;
const CONTEXT_LENGTH = 200;
const MAX_CHARACTER_BYTES = 4;
const LINE_FEED = 10;

export interface Output {
  readonly read: ReadRange;
  readonly size: number;
  /** What the caller got, where that is not the same. */
  readonly result?: string;
}

/** The kept output where that holds more than the result. Nothing for an approver alone. */
export async function outputOf({ site }: Visit, call: CurrentCall): Promise<Output | undefined> {
  const { record, task, maySeeOutput } = call;
  if (!maySeeOutput) return undefined;
  const result = task?.result ? textOf(task.result) : record.output;
  const read = await site.output.read(record.id, record.caller ?? '');
  const size = read ? (await read(0, 0)).size : 0;
  if (read && size > Buffer.byteLength(result ?? '')) {
    const isSame = size <= PAGE_BYTES && (await read(0, size)).bytes.toString().trim() === result?.trim();
    return { read, size, result: isSame ? undefined : result };
  }
  const bytes = Buffer.from(result ?? task?.latestOutput ?? '');
  if (bytes.length === 0) return undefined;
  const readText: ReadRange = async (start, length) => ({
    bytes: bytes.subarray(start, start + length),
    size: bytes.length,
  });
  return { read: readText, size: bytes.length };
}

function startOfCharacter(bytes: Buffer, from: number): number {
  const isContinuation = (byte = 0) => (byte & 0xc0) === 0x80;
  let index = from;
  while (index < from + MAX_CHARACTER_BYTES - 1 && isContinuation(bytes[index])) index++;
  return index;
}

/** The characters that begin in one page's bytes, so that pages fit together. */
export async function pageAt({ read }: Output, offset: number): Promise<string> {
  const { bytes } = await read(offset, PAGE_BYTES + MAX_CHARACTER_BYTES);
  return bytes.toString('utf8', startOfCharacter(bytes, 0), startOfCharacter(bytes, PAGE_BYTES));
}

export async function* chunksOf({ read, size }: Output): AsyncGenerator<Buffer> {
  for (let offset = 0; offset < size; offset += PAGE_BYTES) yield (await read(offset, PAGE_BYTES)).bytes;
}

interface Match {
  /** Where its line begins. */
  readonly offset: number;
  readonly before: string;
  readonly found: string;
  readonly after: string;
}

/** The lines from `offset` on that hold `text`, in any case. `next` is where to go on, if there are too many. */
export async function search({ read, size }: Output, text: string, offset: number, signal: AbortSignal) {
  const pattern = new RegExp(literalPattern(text), 'i');
  const matches: Match[] = [];
  for (let position = offset; position < size; ) {
    signal.throwIfAborted();
    const { bytes } = await read(position, PAGE_BYTES);
    const isLast = bytes.length < PAGE_BYTES;
    const wholeLines = isLast ? bytes.length : bytes.lastIndexOf(LINE_FEED) + 1;
    for (const [start, line] of linesIn(bytes.subarray(0, wholeLines || undefined))) {
      const match = pattern.exec(line);
      if (!match) continue;
      if (matches.length === MAX_MATCHES) return { matches, next: position + start };
      const end = match.index + match[0].length;
      const before = line.slice(Math.max(0, match.index - CONTEXT_LENGTH), match.index);
      matches.push({ offset: position + start, before, found: match[0], after: line.slice(end, end + CONTEXT_LENGTH) });
    }
    if (isLast) break;
    // The parts of a line that is longer than a page overlap, so that no match falls between them.
    position += wholeLines || PAGE_BYTES - MAX_SEARCH_LENGTH * MAX_CHARACTER_BYTES;
  }
  return { matches };
}

function* linesIn(bytes: Buffer): Generator<[start: number, line: string]> {
  for (let start = 0; start < bytes.length; ) {
    const lineBreak = bytes.indexOf(LINE_FEED, start);
    const end = lineBreak < 0 ? bytes.length : lineBreak;
    yield [start, bytes.toString('utf8', start, end)];
    start = end + 1;
  }
}
