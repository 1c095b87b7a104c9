// The last lines of a command's output, and a cursor in them. Unlike a terminal's screen it has no width, so a long line
// stays one line. Text is held as one string unit for each byte of UTF-8: a character may then arrive in two pieces, and
// bytes that are no UTF-8 pass unchanged.

/** How far up the cursor can go, and how long a line can be and still be redrawn. */
const MAX_ROWS = 100;
export const MAX_ROW_BYTES = 8192;
/** Programs move the cursor to column 999 to find the right edge. */
const MAX_GAP = 200;

const isContinuation = (text: string, at: number) => (text.charCodeAt(at) & 0xc0) === 0x80;

function countCharacters(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at++) if (!isContinuation(text, at)) count++;
  return count;
}

/** The offset that lies `count` characters after `from`. Past the end of the text, each counts as one byte. */
function offsetAfter(text: string, from: number, count: number): number {
  let at = from;
  for (let left = count; left > 0; left--) {
    at++;
    while (isContinuation(text, at)) at++;
  }
  return at;
}

function withoutEndSpaces(text: string): string {
  let end = text.length;
  while (text[end - 1] === ' ') end--;
  return text.slice(0, end);
}

export interface ScreenState {
  readonly rows: string[];
  row: number;
  /** The cursor's offset in its row, which may lie past the row's end. */
  at: number;
  /** The place to which a program means to return. */
  mark: { row: number; column: number };
  /** The program has gone back to an earlier line, and so may again. */
  redraws: boolean;
}

export class Screen {
  /** What has left the screen, and can no longer change. */
  #scrolled = '';

  constructor(
    readonly state: ScreenState = { rows: [''], row: 0, at: 0, mark: { row: 0, column: 0 }, redraws: false },
  ) {}

  get column(): number {
    const { at } = this.state;
    return countCharacters(this.#line.slice(0, at)) + Math.max(0, at - this.#line.length);
  }

  get text(): string {
    return this.state.rows.join('\n');
  }

  /** Writes text that holds no control codes over whatever is at the cursor. */
  write(text: string): void {
    const { state } = this;
    const line = this.#line;
    if (state.at >= line.length) this.#line = line.padEnd(state.at) + text;
    else {
      const rest = line.slice(offsetAfter(line, state.at, countCharacters(text)));
      // Programs wipe a line by writing spaces over it.
      this.#line = withoutEndSpaces(line.slice(0, state.at) + text + rest);
    }
    state.at += text.length;
    if (state.at > MAX_ROW_BYTES) this.#scrollPastCursor();
  }

  newLine(): void {
    const { state } = this;
    state.at = 0;
    if (++state.row === state.rows.length) state.rows.push('');
    if (state.rows.length > 2 * MAX_ROWS) this.#scroll(MAX_ROWS);
  }

  moveTo(row: number, column: number): void {
    const { state } = this;
    if (row < state.row) state.redraws = true;
    state.row = Math.max(0, Math.min(row, state.rows.length - 1));
    state.at = offsetAfter(this.#line, 0, Math.min(column, this.#line.length + MAX_GAP));
  }

  eraseInLine(part: 'after' | 'before' | 'all'): void {
    const { column, state } = this;
    const line = this.#line;
    if (part === 'after') this.#line = line.slice(0, state.at);
    else if (part === 'all') this.#line = '';
    else this.#line = withoutEndSpaces(' '.repeat(column + 1) + line.slice(offsetAfter(line, state.at, 1)));
    this.moveTo(state.row, column);
  }

  eraseBelow(): void {
    this.eraseInLine('after');
    this.state.rows.length = this.state.row + 1;
  }

  /** Gives up the lines above the cursor, unless the program is one that redraws them. */
  release(): void {
    if (!this.state.redraws) this.#scroll(this.state.row);
  }

  takeScrolled(): string {
    const scrolled = this.#scrolled;
    this.#scrolled = '';
    return scrolled;
  }

  get #line(): string {
    return this.state.rows[this.state.row] ?? '';
  }

  set #line(text: string) {
    this.state.rows[this.state.row] = text;
  }

  #scroll(count: number): void {
    const { state } = this;
    for (const line of state.rows.splice(0, count)) this.#scrolled += `${line}\n`;
    state.row -= count;
    state.mark.row -= count;
  }

  #scrollPastCursor(): void {
    const { state } = this;
    this.#scroll(state.row);
    this.#scrolled += this.#line.slice(0, state.at);
    this.#line = this.#line.slice(state.at);
    state.at = 0;
  }
}
