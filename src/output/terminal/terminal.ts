// Drops terminal codes and the earlier frames of a progress display from a command's output, and nothing more. Text is
// never written over: a line is replaced whole by its next frame, or else it stays and the new text goes below it.
//
// Libraries either strip codes from a whole string, which leaves every frame, or emulate a screen, which loses text.

import {
  ANY_CODE,
  CODE_STARTS,
  erasesLineFirst,
  linesDown,
  MOVE,
  splitOffUnfinishedCode,
  withoutCodes,
} from './codes.ts';
import { MAX_FRAME_BYTES, repeatsWords, showsProgress } from './frames.ts';

const CODE_BYTES = [...Buffer.from(CODE_STARTS)];
const ERASE_LINE = '\x1b[2K';
/** How many lines a display may have. */
const MAX_LINES = 100;
const MAX_UNREAD_BYTES = 8192;

const toBytes = (text: string) => Buffer.from(text, 'latin1');
const isBlank = (text: string) => !/[^ ]/.test(text);

export interface SavedTerminal {
  /** Output that, read again, leads to where the terminal was. */
  readonly unplayed: string;
  /** Only in the tasks that an earlier release stored. */
  readonly screen?: { readonly rows: readonly string[]; readonly at: number };
}

export class Terminal {
  /** The text since the cursor last moved. Until the first code, simply the end of the stream. */
  #unread: string;
  /** The last lines, which a frame may still replace, and the one that the cursor is in. */
  #lines = [''];
  #row = 0;
  #hasCodes: boolean;
  /** The program has steered the cursor in this line as only a display does. */
  #isRedrawn = false;
  /** It has gone back to an earlier line, and so may again. */
  #goesUp = false;
  /** Text that can no longer change, and has not been given out. */
  #final = '';

  constructor({ unplayed, screen }: SavedTerminal = { unplayed: '' }) {
    this.#unread = (screen?.rows.join('\n') ?? '') + (screen?.at === 0 ? '\r' : '') + unplayed;
    this.#hasCodes = ANY_CODE.test(this.#unread);
  }

  /** What is held back, as it stands now. */
  get held(): Buffer {
    return new Terminal(this.save()).end();
  }

  /** Takes in a chunk, and gives the text that can no longer change. */
  push(chunk: Buffer): Buffer {
    this.#hasCodes ||= CODE_BYTES.some((byte) => chunk.includes(byte));
    this.#unread += chunk.toString('latin1');
    if (!this.#hasCodes) return this.#takeUnread(Math.max(0, this.#unread.length - MAX_UNREAD_BYTES));
    this.#read();
    if (this.#unread.length > MAX_UNREAD_BYTES) this.#shortenUnread();
    return this.#takeFinal();
  }

  /** Gives the finished lines early, for output that someone may read while it grows. */
  release(): Buffer {
    if (!this.#hasCodes) return this.#takeUnread(this.#unread.lastIndexOf('\n') + 1);
    if (!this.#goesUp) this.#finishLines(this.#row);
    return this.#takeFinal();
  }

  end(): Buffer {
    if (!this.#hasCodes) return this.#takeUnread(this.#unread.length);
    this.#read();
    this.#draw(splitOffUnfinishedCode(this.#unread)[0]);
    this.#unread = '';
    this.#finishLines(this.#lines.length - 1);
    this.#final += this.#lines[0];
    this.#lines = [''];
    return this.#takeFinal();
  }

  save(): SavedTerminal {
    return { unplayed: this.#lines.join('\n') + this.#moveToCursor() + this.#unread };
  }

  #moveToCursor(): string {
    const linesUp = this.#lines.length - 1 - this.#row;
    if (linesUp > 0) return `\x1b[${linesUp}A`;
    if (this.#isRedrawn) return '\x1b[G';
    return this.#lines[this.#row] ? '\r' : '';
  }

  #read(): void {
    let position = 0;
    for (const move of this.#unread.matchAll(MOVE)) {
      if (move.index > position) this.#draw(this.#unread.slice(position, move.index));
      this.#move(move);
      position = move.index + move[0].length;
    }
    this.#unread = this.#unread.slice(position);
  }

  #draw(written: string): void {
    const text = withoutCodes(written);
    const earlier = this.#lines[this.#row] ?? '';
    if (earlier !== '' && !this.#replaces(earlier, text, erasesLineFirst(written))) {
      if (isBlank(text)) return;
      this.#finishLines(this.#row);
      this.#final += `${earlier}\n`;
    }
    this.#lines[this.#row] = text;
  }

  #replaces(earlier: string, text: string, erases: boolean): boolean {
    if (earlier.length > MAX_FRAME_BYTES) return false;
    this.#isRedrawn ||= erases;
    const isWipedWithSpaces = isBlank(text) && text.length >= earlier.length;
    if (isWipedWithSpaces || isBlank(earlier) || (erases && showsProgress(earlier))) return true;
    if (isBlank(text)) return false;
    return (this.#isRedrawn || showsProgress(earlier)) && repeatsWords(earlier, text);
  }

  #move(move: RegExpExecArray): void {
    const lines = this.#lines;
    if (move[0] === '\r') {
      // As the end of a line it follows text. Only a display begins with it.
      this.#isRedrawn ||= lines[this.#row] === '';
    } else if (move[0] === '\n') {
      const isTooLongForDisplay = (lines[this.#row] ?? '').length > MAX_FRAME_BYTES;
      if (++this.#row === lines.length) lines.push('');
      this.#isRedrawn = this.#row < lines.length - 1;
      if (isTooLongForDisplay) this.#finishLines(this.#row);
      else if (lines.length > 2 * MAX_LINES) this.#finishLines(MAX_LINES);
    } else {
      if (move[0] === ERASE_LINE && showsProgress(lines[this.#row] ?? '')) lines[this.#row] = '';
      const row = this.#row + linesDown(move);
      this.#goesUp ||= row < this.#row;
      this.#row = row >= 0 && row < lines.length ? row : lines.length - 1;
      this.#isRedrawn = true;
    }
  }

  /** Gives up the start of a long line. What stays is still too long to be taken for a frame. */
  #shortenUnread(): void {
    const [written, unfinishedCode] = splitOffUnfinishedCode(this.#unread);
    const text = withoutCodes(written);
    const cut = Math.max(0, text.length - 2 * MAX_FRAME_BYTES);
    this.#unread = text.slice(cut) + unfinishedCode;
    if (cut === 0) return;
    if (this.#lines.at(-1)) this.#lines.push('');
    this.#finishLines(this.#lines.length - 1);
    this.#final += text.slice(0, cut);
  }

  #finishLines(count: number): void {
    if (count === 0) return;
    this.#final += `${this.#lines.splice(0, count).join('\n')}\n`;
    this.#row = Math.max(0, this.#row - count);
  }

  #takeFinal(): Buffer {
    const bytes = toBytes(this.#final);
    this.#final = '';
    return bytes;
  }

  #takeUnread(length: number): Buffer {
    const bytes = toBytes(this.#unread.slice(0, length));
    this.#unread = this.#unread.slice(length);
    return bytes;
  }
}
