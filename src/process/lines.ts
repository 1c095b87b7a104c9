import type { Readable } from 'node:stream';

/** Hands out a stream's lines one at a time, and `undefined` once it has closed. One reader at a time. */
export class Lines {
  #pending = '';
  #closed = false;
  #wake: (() => void) | undefined;

  constructor(stream: Readable) {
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
