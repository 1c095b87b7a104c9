import { SECRET_MASK } from '../catalog/arguments.ts';

const MASK = Buffer.from(SECRET_MASK);

/** Masks secrets in a stream, also where one straddles two chunks. */
export class Masker {
  readonly #secrets: Buffer[];

  /** `held` is the end of the stream so far, which may be the start of a secret. */
  constructor(
    secrets: readonly string[],
    public held: Buffer = Buffer.alloc(0),
  ) {
    this.#secrets = secrets.map((secret) => Buffer.from(secret)).sort((a, b) => b.length - a.length);
  }

  push(chunk: Buffer): Buffer {
    const [longest] = this.#secrets;
    return longest ? this.#scan(Buffer.concat([this.held, chunk]), longest.length - 1) : chunk;
  }

  end(): Buffer {
    return this.#scan(this.held, 0);
  }

  #scan(bytes: Buffer, holdBack: number): Buffer {
    const decided = bytes.length - holdBack;
    const parts: Buffer[] = [];
    const searches = this.#secrets.map((secret) => ({ secret, at: -1 }));
    let position = 0;
    for (;;) {
      let first: (typeof searches)[number] | undefined;
      for (const search of searches) {
        // The shift turns "not found" into a position past any chunk.
        if (search.at < position) search.at = bytes.indexOf(search.secret, position) >>> 0;
        if (search.at < (first?.at ?? decided)) first = search;
      }
      if (!first) break;
      parts.push(bytes.subarray(position, first.at), MASK);
      position = first.at + first.secret.length;
    }
    const end = Math.max(position, decided);
    this.held = bytes.subarray(end);
    return Buffer.concat([...parts, bytes.subarray(position, end)]);
  }
}
