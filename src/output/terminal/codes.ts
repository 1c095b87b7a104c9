// What a terminal's control codes (ECMA-48) do to the text. Those that move the cursor or erase are obeyed. The rest,
// such as colours, titles and links, are dropped.

import type { Screen } from './screen.ts';

const ESCAPE = '\x1b';
/** Escape, carriage return, backspace, bell, and the shift that ends `tput sgr0` on some terminals. */
export const CODE_STARTS = `${ESCAPE}\r\b\x07\x0f`;

// Every part is bounded, so that a stray escape byte cannot swallow the output after it.
const SEQUENCE_START = String.raw`\[[0-?]{0,64}[ -/]{0,4}`;
const STRING_START = String.raw`[\]PX^_][^\x07\x1b\n]{0,4096}`;
const SHORT_START = '[ -/]{0,4}';

const WHOLE = String.raw`\x1b(?:${SEQUENCE_START}[@-~]|${STRING_START}(?:\x07|\x1b\\))`;
const CUT_SHORT = String.raw`\x1b(?:${SEQUENCE_START}|${STRING_START}\x1b?|${SHORT_START})$`;
const SHORT = String.raw`\x1b${SHORT_START}[0-~]`;
const CODE = new RegExp(`${WHOLE}|(${CUT_SHORT})|${SHORT}|[\n${CODE_STARTS}]`, 'g');

const LINE_PARTS = ['after', 'before', 'all'] as const;

function clear(screen: Screen): void {
  screen.moveTo(0, 0);
  screen.eraseBelow();
}

/** Which line a row's number means is not known, so the text goes below the rest and overwrites nothing. */
function moveToFreshLine(screen: Screen): void {
  const { rows } = screen.state;
  screen.moveTo(rows.length - 1, 0);
  if (rows.at(-1)) screen.newLine();
}

function obeySequence(screen: Screen, command: string, number: number): void {
  const { row, mark } = screen.state;
  const steps = number || 1;
  if (command === 'A') screen.moveTo(row - steps, screen.column);
  else if (command === 'B') screen.moveTo(row + steps, screen.column);
  else if (command === 'C') screen.moveTo(row, screen.column + steps);
  else if (command === 'D') screen.moveTo(row, screen.column - steps);
  else if (command === 'E') screen.moveTo(row + steps, 0);
  else if (command === 'F') screen.moveTo(row - steps, 0);
  else if (command === 'G') screen.moveTo(row, steps - 1);
  else if (command === 'H' || command === 'f') moveToFreshLine(screen);
  else if (command === 'J' && number === 0) screen.eraseBelow();
  else if (command === 'J' && number === 2) clear(screen);
  else if (command === 'K') screen.eraseInLine(LINE_PARTS[number] ?? 'after');
  else if (command === 's') screen.state.mark = { row, column: screen.column };
  else if (command === 'u') screen.moveTo(mark.row, mark.column);
}

/** Older codes, each as the sequence that does the same. */
const SAME_AS: Readonly<Record<string, string>> = {
  '\r': 'G',
  '\b': 'D',
  [`${ESCAPE}7`]: 's',
  [`${ESCAPE}8`]: 'u',
  [`${ESCAPE}M`]: 'A',
};

function obey(screen: Screen, code: string): void {
  if (code === '\n') screen.newLine();
  else if (code[1] !== '[') obeySequence(screen, SAME_AS[code] ?? '', 0);
  // A sequence that starts with one of these is a terminal's private one.
  else if (!'<=>?'.includes(code.charAt(2))) obeySequence(screen, code.slice(-1), parseInt(code.slice(2), 10) || 0);
}

/** Plays `text` on the screen. Returns the start of a code that the text cuts short, to be put before the next. */
export function play(screen: Screen, text: string): string {
  let position = 0;
  for (const { 0: code, 1: cutShort, index } of text.matchAll(CODE)) {
    if (index > position) screen.write(text.slice(position, index));
    if (cutShort) return cutShort;
    obey(screen, code);
    position = index + code.length;
  }
  if (position < text.length) screen.write(text.slice(position));
  return '';
}
