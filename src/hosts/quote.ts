// A host's text with a bar before each line, and its control characters spelt out. It works on bytes, since a
// replacement for each of a few million newlines or NULs would hold up the gateway for seconds.
import { withControlsShown } from '../support/quoting.ts';

const BAR = '| ';
const CUT_NOTE = '\n[... the middle was not kept; ask fewer hosts at once ...]\n';
const MAYBE_CONTROL_BEYOND_ASCII = /(?!\p{ASCII})[\p{C}\p{Zl}\p{Zp}]/gu;

/** What each byte becomes. */
const SPELLINGS = Array.from({ length: 256 }, (_, byte) =>
  byte < 128 ? Buffer.from(withControlsShown(String.fromCharCode(byte)).replace('\n', `\n${BAR}`)) : Buffer.of(byte),
);
const SIZES = Uint8Array.from(SPELLINGS, ({ length }) => length);
const MAX_SIZE = Math.max(...SIZES);
const TABLE = Buffer.concat(SPELLINGS.map((spelling) => Buffer.concat([spelling], MAX_SIZE)));

const sizeOf = (byte = 0): number => SIZES[byte] ?? 1;

/** Its head and tail, if all of it would take more than `room` bytes once spelt out. */
function fitted(bytes: Buffer, room: number): Buffer {
  let [headEnd, tailStart, size] = [0, bytes.length, 0];
  while (headEnd < tailStart && size < room) size += sizeOf(bytes[headEnd++]) + sizeOf(bytes[--tailStart]);
  if (headEnd >= tailStart) return bytes;
  return Buffer.concat([bytes.subarray(0, headEnd), Buffer.from(CUT_NOTE), bytes.subarray(tailStart)]);
}

function spelt(bytes: Buffer): Buffer {
  let total = BAR.length;
  for (let at = 0; at < bytes.length; at++) total += sizeOf(bytes[at]);
  const result = Buffer.allocUnsafe(total);
  let end = result.write(BAR);
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    const size = sizeOf(byte);
    for (let step = 0; step < size; step++) result[end++] = TABLE[byte * MAX_SIZE + step] ?? 0;
  }
  return result;
}

/** The result may pass `room` by the length of a note. */
export function quoted(text: string, room = Number.POSITIVE_INFINITY): Buffer {
  if (!text) return Buffer.alloc(0);
  const isAscii = Buffer.byteLength(text) === text.length;
  const shown = isAscii ? text : text.replace(MAYBE_CONTROL_BEYOND_ASCII, (found) => withControlsShown(found));
  return spelt(fitted(Buffer.from(shown.replaceAll('\r\n', '\n')), room));
}
