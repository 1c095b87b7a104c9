import { StringDecoder } from 'node:string_decoder';
import { countLines, linesOf, withoutEnding } from '../../linux/files/text.ts';
import { maskPart } from '../../masking/in-files.ts';
import { checkLine } from './operations.ts';
import type { Request } from './parameters.ts';

const MAX_LINE_BYTES = 2000;

function cutToBytes(line: string, maxBytes: number): string {
  const size = Buffer.byteLength(line);
  if (size <= maxBytes) return line;
  const start = new StringDecoder().write(Buffer.from(line.slice(0, maxBytes)).subarray(0, maxBytes));
  return `${start}[... the line has ${size} bytes]`;
}

/** The lines asked for, numbered, as far as they fit in `maxBytes`. */
export function numberedLines(text: string, { line_number: first = 1, end_line }: Request, maxBytes: number): string {
  const count = countLines(text);
  if (count === 0) return '[The file is empty.]';
  checkLine(first, count);
  const shown: string[] = [];
  let [number, total] = [0, 0];
  for (const line of linesOf(maskPart(text))) {
    if (++number < first) continue;
    const numbered = `${number}\t${cutToBytes(withoutEnding(line), Math.min(MAX_LINE_BYTES, maxBytes))}`;
    total += Buffer.byteLength(numbered) + 1;
    if (total > maxBytes && shown.length > 0) break;
    shown.push(numbered);
    if (number === end_line) break;
  }
  const last = first + shown.length - 1;
  const next = last < count ? ` For more, view again with line_number ${last + 1}.` : '';
  if (shown.length < count) shown.push(`[Lines ${first} to ${last} of ${count}.${next}]`);
  return shown.join('\n');
}
