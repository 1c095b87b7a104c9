import type { RE2JS } from 're2js';
import { compilePattern } from '../../support/pattern.ts';

const NEWLINE = 0x0a;
const MAX_LINE_LENGTH = 400;
const LEAD_LENGTH = 100;
/** Well inside the worker's deadline, so that a slow search returns what it has and can be continued. */
const PAUSE_AFTER_MS = 4000;

interface LineSearch {
  readonly bytes: Uint8Array;
  /** Where `bytes` lie in their file. */
  readonly offset: number;
  readonly pattern: string;
  readonly maxLines: number;
  readonly maxBytes: number;
}

const wholeCharacterAt = (text: string, index: number) =>
  (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;

/** "offset: text". Of a long line, the part around the first match. */
function describe(line: string, offset: number, compiled: RE2JS): string {
  if (line.length <= MAX_LINE_LENGTH) return `${offset}: ${line}`;
  const matcher = compiled.matcher(line);
  matcher.find();
  const start = wholeCharacterAt(line, Math.max(0, matcher.start() - LEAD_LENGTH));
  const end = wholeCharacterAt(line, start + MAX_LINE_LENGTH);
  // U+FFFD mostly stands for one bad byte. Counted so, the offset is never past the match.
  const skipped = Buffer.byteLength(line.slice(0, start).replaceAll('\uFFFD', '?'));
  return `${offset + skipped}: ${start > 0 ? '…' : ''}${line.slice(start, end)}${end < line.length ? '…' : ''}`;
}

/** The matching lines, and the offset up to which the search got. */
export function findLines({ bytes, offset, pattern, maxLines, maxBytes }: LineSearch) {
  const compiled = compilePattern(pattern);
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const pauseAt = Date.now() + PAUSE_AFTER_MS;
  const lines: string[] = [];
  let [start, total] = [0, 0];
  while (start < buffer.length && (start === 0 || Date.now() < pauseAt)) {
    const newline = buffer.indexOf(NEWLINE, start);
    const end = newline < 0 ? buffer.length : newline;
    const line = buffer.toString('utf8', start, end).replace(/\r$/, '');
    if (compiled.test(line)) {
      const described = describe(line, offset + start, compiled);
      total += Buffer.byteLength(described) + 1;
      if (lines.length === maxLines || (lines.length > 0 && total > maxBytes)) break;
      lines.push(described);
    }
    start = Math.min(end + 1, buffer.length);
  }
  return { lines, end: offset + start };
}
