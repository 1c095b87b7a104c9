// A host's text with a bar before each line, and its control characters spelt out. It works on bytes, since a
// replacement for each of a few million newlines or NULs would hold up the gateway for seconds.
import { withControlsShown } from '../support/quoting.ts';
import { isContinuationByte } from '../support/utf8.ts';

const BAR = '| ';
const CUT_NOTE = Buffer.from('\n[... the middle was not kept; ask fewer hosts at once ...]\n');
const NOTHING = Buffer.alloc(0);
const [LF, CR] = [0x0a, 0x0d];
const MAX_REMEMBERED = 65_536;

/** Null for a character that stays as it is. */
function spellingOf(character: string): Buffer | null {
  const spelling = withControlsShown(character).replace('\n', `\n${BAR}`);
  return spelling === character ? null : Buffer.from(spelling);
}

const ASCII = Array.from({ length: 0x80 }, (_, code) => spellingOf(String.fromCharCode(code)));
/** Other characters, by their bytes. */
const remembered = new Map<number, Buffer | null>();

/** How many bytes the UTF-8 character has that starts with `byte`. */
const widthOf = (byte = 0): number => (byte < 0xc0 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4);

function spellingAt(bytes: Buffer, at: number): Buffer | null {
  const byte = bytes[at] ?? 0;
  if (byte === CR && bytes[at + 1] === LF) return NOTHING;
  const width = widthOf(byte);
  if (width === 1) return byte < 0x80 ? (ASCII[byte] ?? null) : null;
  const key = bytes.readIntBE(at, width);
  let spelling = remembered.get(key);
  if (spelling === undefined) {
    if (remembered.size === MAX_REMEMBERED) remembered.clear();
    spelling = spellingOf(bytes.toString('utf8', at, at + width));
    remembered.set(key, spelling);
  }
  return spelling;
}

/** What one byte adds to the result. A character's first byte stands for all that spelling it adds. */
function sizeAt(bytes: Buffer, at: number): number {
  const spelling = spellingAt(bytes, at);
  return spelling ? spelling.length - widthOf(bytes[at]) + 1 : 1;
}

/** Its head and tail, if all of it would take more than `room` bytes, and the size that they will take. */
function fitted(bytes: Buffer, room: number): { bytes: Buffer; size: number } {
  let [headEnd, tailStart, size] = [0, bytes.length, 0];
  while (headEnd < tailStart && size < room) {
    size += sizeAt(bytes, headEnd++);
    if (headEnd < tailStart) size += sizeAt(bytes, --tailStart);
  }
  if (headEnd === tailStart) return { bytes, size };
  while (isContinuationByte(bytes[headEnd])) headEnd--;
  while (isContinuationByte(bytes[tailStart])) tailStart++;
  const parts = [bytes.subarray(0, headEnd), CUT_NOTE, bytes.subarray(tailStart)];
  return { bytes: Buffer.concat(parts), size: size + 2 * CUT_NOTE.length };
}

/** The result may pass `room` by about the length of a note. */
export function quoted(text: string, room = Number.POSITIVE_INFINITY): Buffer {
  if (!text) return NOTHING;
  const { bytes, size } = fitted(Buffer.from(text), room);
  const result = Buffer.alloc(BAR.length + size);
  let end = result.write(BAR);
  for (let at = 0; at < bytes.length; ) {
    const spelling = spellingAt(bytes, at);
    if (spelling) {
      for (let step = 0; step < spelling.length; step++) result[end++] = spelling[step] ?? 0;
      at += widthOf(bytes[at]);
    } else {
      result[end++] = bytes[at++] ?? 0;
    }
  }
  return result.subarray(0, end);
}
