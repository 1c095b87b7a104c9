import { SECRET_MASK } from '../catalog/arguments.ts';

const MASK = Buffer.from(SECRET_MASK);
/** Enough to tell most text from a secret's start, and it keeps the search linear. */
const COMPARED_BYTES = 16;

/** Where a secret may have begun that `bytes` cuts short, or else their length. */
function openingIn(bytes: Buffer, secret: Buffer): number {
  for (let at = Math.max(0, bytes.length - secret.length + 1); at < bytes.length; at++) {
    const length = Math.min(COMPARED_BYTES, bytes.length - at);
    if (bytes[at] === secret[0] && bytes.compare(secret, 0, length, at, at + length) === 0) return at;
  }
  return bytes.length;
}

/** For a stream whose offsets have been given out already. */
export const maskOfSameLength = (secret: Buffer): Buffer =>
  Buffer.from(secret.length < MASK.length ? '*'.repeat(secret.length) : SECRET_MASK.padEnd(secret.length, '*'));

/** Masks secrets in a stream, also where one straddles two chunks. */
export class Masker {
  readonly #secrets: Buffer[];

  /** `held` is the end of the stream so far, which may be the start of a secret. */
  constructor(
    secrets: readonly string[],
    public held: Buffer = Buffer.alloc(0),
    private readonly maskOf: (secret: Buffer) => Buffer = () => MASK,
  ) {
    this.#secrets = secrets.map((secret) => Buffer.from(secret)).sort((a, b) => b.length - a.length);
  }

  push(chunk: Buffer): Buffer {
    if (this.#secrets.length === 0) return chunk;
    const bytes = Buffer.concat([this.held, chunk]);
    return this.#scan(bytes, Math.min(...this.#secrets.map((secret) => openingIn(bytes, secret))));
  }

  end(): Buffer {
    return this.#scan(this.held, this.held.length);
  }

  /** Holds back what comes after `decided`. */
  #scan(bytes: Buffer, decided: number): Buffer {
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
      parts.push(bytes.subarray(position, first.at), this.maskOf(first.secret));
      position = first.at + first.secret.length;
    }
    const end = Math.max(position, decided);
    this.held = bytes.subarray(end);
    return Buffer.concat([...parts, bytes.subarray(position, end)]);
  }
}
