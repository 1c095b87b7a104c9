const NEWLINE = 0x0a;
const MAX_ANSWER_BYTES = 16 * 1024;

interface Reader {
  output(chunk: Buffer): void;
  answer(text: string): void;
}

/** Parts a stream into a command's output and the launcher's answers, which are lines that start with the mark. */
export class MarkedStream {
  #held: Buffer = Buffer.alloc(0);

  constructor(
    private readonly mark: Buffer,
    private readonly reader: Reader,
  ) {}

  readonly write = (chunk: Buffer): void => {
    let rest = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    for (;;) {
      const start = this.#markIn(rest);
      if (start > 0) this.reader.output(rest.subarray(0, start));
      rest = rest.subarray(start);
      const end = rest.indexOf(NEWLINE);
      if (end < 0) break;
      this.reader.answer(rest.toString('utf8', this.mark.length, end));
      rest = rest.subarray(end + 1);
    }
    this.#held = rest.subarray(0, MAX_ANSWER_BYTES);
  };

  /** Where the mark starts, even if the chunk's end cuts it short. Otherwise the chunk's length. */
  #markIn(bytes: Buffer): number {
    const whole = bytes.indexOf(this.mark);
    if (whole >= 0) return whole;
    for (let at = Math.max(0, bytes.length - this.mark.length + 1); at < bytes.length; at++) {
      if (bytes[at] === this.mark[0] && bytes.compare(this.mark, 0, bytes.length - at, at) === 0) return at;
    }
    return bytes.length;
  }
}
