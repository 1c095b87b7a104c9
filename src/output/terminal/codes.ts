// A terminal's control codes (ECMA-48). Text is held as one string unit for each byte of UTF-8: a character may then
// arrive in two pieces, and bytes that are no UTF-8 pass unchanged.

import { withoutBackspaces } from './frames.ts';

/** Escape, carriage return, backspace, bell, and the shift that ends `tput sgr0` on some terminals. */
export const CODE_STARTS = '\x1b\r\b\x07\x0f';

// Every part is bounded, so that a stray escape byte cannot swallow the output after it.
const SEQUENCE_START = String.raw`\[[0-?]{0,64}[ -/]{0,4}`;
const STRING_START = String.raw`[\]PX^_][^\x07\x1b\r\n]{0,4096}`;
const SHORT_START = '[ -/]{0,4}';
const MAX_CODE_BYTES = 4100;

const SEQUENCE = String.raw`\x1b\[`;
const WHOLE = String.raw`\x1b(?:${SEQUENCE_START}[@-~]|${STRING_START}(?:\x07|\x1b\\)|${SHORT_START}[0-~])?`;
const CODE = new RegExp(String.raw`${WHOLE}|[\x07\x0f]`, 'g');
const CUT_SHORT = new RegExp(String.raw`(?:\x1b(?:${SEQUENCE_START}|${STRING_START}\x1b?|${SHORT_START})|\x08{1,64})$`);
const FORWARD = new RegExp(String.raw`${SEQUENCE}\d{0,8}C`, 'g');
export const ANY_CODE = new RegExp(`[${CODE_STARTS}]`);
const ERASE_FIRST = new RegExp(`^${SEQUENCE}0?K`);

/** What takes the cursor away from the end of the text. The groups are a sequence's number and letter. */
export const MOVE = new RegExp(
  String.raw`[\n\r]|${SEQUENCE}(?:(\d{0,8})(?:;\d{0,8})?([ABDEFGHfu])|2[JK])|\x1b[8M]`,
  'g',
);

/** How many lines a move goes down. Up is negative. */
export function linesDown([code, number, letter]: RegExpExecArray): number {
  const steps = Number(number) || 1;
  if (letter === 'A' || letter === 'F' || code === '\x1bM') return -steps;
  return letter === 'B' || letter === 'E' ? steps : 0;
}

export const erasesLineFirst = (text: string): boolean => ERASE_FIRST.test(text);

/** Takes text that holds no `MOVE`. A step forward leaves a space, so that two words do not become one. */
export function withoutCodes(text: string): string {
  if (!ANY_CODE.test(text)) return text;
  return withoutBackspaces(text.replace(FORWARD, ' ').replace(CODE, ''));
}

/** The text, and the start of a code at its end that the next chunk may complete. */
export function splitOffUnfinishedCode(text: string): [string, string] {
  const unfinished = CUT_SHORT.exec(text.slice(-MAX_CODE_BYTES))?.[0] ?? '';
  return [text.slice(0, text.length - unfinished.length), unfinished];
}
