import { UserError } from '../../../support/errors.ts';
import { isContinuationByte } from '../../../support/utf8.ts';

const NEWLINE = 10;

/** Where the page that starts at `start` ends: after a line, unless that would leave the page half empty. */
function endOfPage(bytes: Buffer, start: number, size: number): number {
  let end = start + size;
  if (end >= bytes.length) return bytes.length;
  const afterLine = bytes.lastIndexOf(NEWLINE, end - 1) + 1;
  if (afterLine > start + size / 2) return afterLine;
  while (isContinuationByte(bytes[end])) end--;
  return end;
}

/** The same, going backwards. */
function startOfPage(bytes: Buffer, end: number, size: number): number {
  let start = end - size;
  if (start <= 0) return 0;
  const afterLine = bytes.indexOf(NEWLINE, start - 1) + 1;
  if (afterLine > 0 && afterLine < end - size / 2) return afterLine;
  while (isContinuationByte(bytes[start])) start++;
  return start;
}

/** Pages of at most `size` bytes, which together are the whole text. */
export function pagesOf(text: string, size: number, fromEnd: boolean): string[] {
  const bytes = Buffer.from(text);
  const pages: string[] = [];
  let [start, end] = [0, bytes.length];
  while (start < end) {
    const edge = fromEnd ? startOfPage(bytes, end, size) : endOfPage(bytes, start, size);
    pages.push(fromEnd ? bytes.toString('utf8', edge, end) : bytes.toString('utf8', start, edge));
    if (fromEnd) end = edge;
    else start = edge;
  }
  return pages.length > 0 ? pages : [''];
}

export function pageAt(pages: readonly string[], number: number): string {
  const page = pages[number - 1];
  if (page !== undefined) return page;
  throw new UserError(
    `There is no page ${number}: the text has ${pages.length}. Give a page from 1 to ${pages.length}.`,
  );
}
