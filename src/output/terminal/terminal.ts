// Turns a command's output into the text that a terminal would be left showing. Any of the last lines may still be
// redrawn, so they are held back. Most output has no control code at all, and is never decoded: until the first code,
// the end of the stream is simply held as bytes.
//
// Libraries either strip codes from a whole string, which leaves every frame of a progress bar, or emulate a screen of
// fixed width, whose state cannot be handed to a task's keeper.

import { CODE_STARTS, play } from './codes.ts';
import { MAX_ROW_BYTES, Screen, type ScreenState } from './screen.ts';

const CODE_BYTES = [...Buffer.from(CODE_STARTS)];
const NEWLINE = 0x0a;
const NOTHING = Buffer.alloc(0);

const toBytes = (text: string) => Buffer.from(text, 'latin1');

export interface SavedTerminal {
  readonly unplayed: string;
  readonly screen?: ScreenState;
}

export class Terminal {
  /** Before the first code, the end of the stream. After it, the start of a code that a chunk cut short. */
  #unplayed: Buffer;
  #screen: Screen | undefined;

  constructor(saved?: SavedTerminal) {
    this.#unplayed = saved ? toBytes(saved.unplayed) : NOTHING;
    this.#screen = saved?.screen && new Screen(saved.screen);
  }

  /** What is held back, as it stands now. */
  get held(): Buffer {
    return this.#screen ? toBytes(this.#screen.text) : this.#unplayed;
  }

  /** Takes in a chunk, and gives the text that can no longer change. */
  push(chunk: Buffer): Buffer {
    if (!this.#screen && CODE_BYTES.some((byte) => chunk.includes(byte))) this.#screen = new Screen();
    this.#unplayed = Buffer.concat([this.#unplayed, chunk]);
    if (!this.#screen) return this.#takeUnplayed(Math.max(0, this.#unplayed.length - MAX_ROW_BYTES));
    this.#unplayed = toBytes(play(this.#screen, this.#unplayed.toString('latin1')));
    return toBytes(this.#screen.takeScrolled());
  }

  /** Gives the finished lines early, for output that someone may read while it grows. */
  release(): Buffer {
    if (!this.#screen) return this.#takeUnplayed(this.#unplayed.lastIndexOf(NEWLINE) + 1);
    this.#screen.release();
    return toBytes(this.#screen.takeScrolled());
  }

  end(): Buffer {
    const { held } = this;
    this.#unplayed = NOTHING;
    this.#screen = undefined;
    return held;
  }

  save(): SavedTerminal {
    return { unplayed: this.#unplayed.toString('latin1'), screen: this.#screen?.state };
  }

  #takeUnplayed(length: number): Buffer {
    const taken = this.#unplayed.subarray(0, length);
    this.#unplayed = this.#unplayed.subarray(length);
    return taken;
  }
}
