// Tells a frame of a progress display from other text that a terminal would write over, such as the lines of a file that
// end in a carriage return. In doubt it is no frame, and is kept.

export const MAX_FRAME_BYTES = 512;

const SIGNS_OF_PROGRESS = [
  /(?<![\d.,;\t])\d+(?:\.\d+)? ?%/, // 40%, but not as a field of a table
  /(?<![\w.,;\t/])\d+(?: ?\/ ?| of )\d+(?![\w/])/, // 4/10 or 4 of 10, but no date or network
  /(?:B|bits?|it)\/s\b/, // a rate
  /:[\d-]{2} +[\d-]+:[\d-]{2}:[\d-]{2} +[\d-]+:/, // curl's three clocks
  /[[|][#=>]|###/, // a bar
  /\xe2[\x96\xa0-\xa3]/, // the UTF-8 of a block or of a Braille spinner
  /^[|/\\-](?: [A-Za-z]|$)| [|/\\-]$/, // a spinner
];
const PROGRESS = new RegExp(SIGNS_OF_PROGRESS.map(({ source }) => source).join('|'));

const DRAWING = /\xe2[\x94-\x97\xa0-\xa3][\x80-\xbf]/g;
/** A number and its unit, which may change from one frame to the next. */
const AMOUNT = /(?<!\w)(?:\d+ ?(?:[kKMGT]?i?B|bytes)\b|\d\w*)|\b(?:eta|ETA|it|[KM]B)\b|\/(?:s|it)\b/g;
const PUNCTUATION = /[^\w\x80-\xff]+/g;

const wordsOf = (text: string) => text.replace(DRAWING, ' ').replace(AMOUNT, ' ').replace(PUNCTUATION, ' ').trim();

/** A line that stays may be asked about at each code that follows it. */
let lastPlainText = '';

export function showsProgress(text: string): boolean {
  if (text === lastPlainText || text.length > MAX_FRAME_BYTES) return false;
  if (PROGRESS.test(text)) return true;
  lastPlainText = text;
  return false;
}

/** Whether `later` begins with all the words of `earlier`, so that only numbers and drawing would be lost. */
export function repeatsWords(earlier: string, later: string): boolean {
  const words = wordsOf(earlier);
  return words === '' || `${wordsOf(later.slice(0, MAX_FRAME_BYTES))} `.startsWith(`${words} `);
}

const BACKED_OVER = /([^\b]*)([\b]+)(?=[^\b])/gy;
const WORD = /[A-Za-z]{2}/;

const isContinuation = (text: string, at: number) => (text.charCodeAt(at) & 0xc0) === 0x80;

function takeBack(_: string, text: string, backspaces: string): string {
  let start = text.length;
  for (let left = backspaces.length; left > 0 && start > 0; left--) {
    start--;
    while (start > 0 && isContinuation(text, start)) start--;
  }
  const covered = text.slice(start);
  const isFrame = !WORD.test(covered) || showsProgress(covered);
  return isFrame ? text.slice(0, start) : `${text}\n`;
}

/** Backspaces take back a spinner, a counter or a letter that is struck twice. Words stay, and end their line. */
export function withoutBackspaces(text: string): string {
  return text.includes('\b') ? text.replace(BACKED_OVER, takeBack).replaceAll('\b', '') : text;
}
