import { LineMasker, type OpenBlock } from './lines.ts';

const LINE_FEED = 0x0a;
/** A longer line is let out in parts, so that memory stays bounded. */
const MAX_HELD_BYTES = 256 * 1024;
/** Of such a part, this much is masked again with the next, so that a secret keeps its name before it. */
const OVERLAP_BYTES = 16 * 1024;

export interface SavedLines {
  readonly held: string;
  readonly open?: OpenBlock;
}

/** Runs the rules on a stream of bytes. Each byte is read as one character, so text in any encoding passes unchanged. */
export class LineStream {
  readonly #masker: LineMasker;
  /** The start of a line that has not ended. */
  #held: string;

  constructor(saved?: SavedLines) {
    this.#masker = new LineMasker(saved?.open);
    this.#held = saved?.held ?? '';
  }

  push(chunk: Buffer): Buffer {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    const lines = end > 0 ? (this.#held + chunk.toString('latin1', 0, end - 1)).split('\n') : [];
    this.#held = (end > 0 ? '' : this.#held) + chunk.toString('latin1', end);
    const text = lines.map((line) => `${this.#masker.mask(line)}\n`).join('');
    return Buffer.from(this.#held.length > MAX_HELD_BYTES ? text + this.#letOut() : text, 'latin1');
  }

  end(): Buffer {
    const last = this.#masker.mask(this.#held);
    this.#held = '';
    return Buffer.from(last, 'latin1');
  }

  save(): SavedLines {
    return { held: this.#held, open: this.#masker.open };
  }

  #letOut(): string {
    const mask = (text: string) => new LineMasker(this.#masker.open).mask(text);
    const whole = mask(this.#held);
    const end = this.#held.slice(-OVERLAP_BYTES);
    // The end is held as it came where that changes nothing, since a secret may be cut short there.
    const maskedEnd = mask(end);
    const isSeparable = whole.endsWith(maskedEnd);
    this.#held = isSeparable ? end : whole.slice(-OVERLAP_BYTES);
    return whole.slice(0, whole.length - (isSeparable ? maskedEnd : this.#held).length);
  }
}
