import type { Readable } from 'node:stream';

/** Hands out a stream's lines one at a time, and `undefined` once it has closed. One reader at a time. */
export class LineReader {
  #pending = '';
  #closed: boolean;
  #wake: (() => void) | undefined;

  constructor(stream: Readable) {
    this.#closed = stream.destroyed;
    stream.setEncoding('latin1');
    stream.on('data', (text: string) => {
      this.#pending += text;
      this.#wake?.();
    });
    const close = () => {
      this.#closed = true;
      this.#wake?.();
    };
    stream.on('close', close).on('error', close);
  }

  get hasUnread(): boolean {
    return this.#pending !== '';
  }

  async next(): Promise<string | undefined> {
    for (;;) {
      const end = this.#pending.indexOf('\n');
      if (end >= 0) {
        const line = this.#pending.slice(0, end);
        this.#pending = this.#pending.slice(end + 1);
        return line;
      }
      if (this.#closed) return undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }
}
