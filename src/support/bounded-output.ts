import { StringDecoder } from 'node:string_decoder';
import { formatBytes } from './units.ts';
import { isContinuationByte } from './utf8.ts';

const LAST_LINE_BYTES = 200;

function fromCharacterStart(bytes: Buffer): Buffer {
  let start = 0;
  while (start < 3 && isContinuationByte(bytes[start])) start++;
  return bytes.subarray(start);
}

export const lastBytesAsText = (bytes: Buffer, maxBytes: number): string =>
  fromCharacterStart(bytes.subarray(-maxBytes)).toString();

export interface SavedOutput {
  readonly kept: string;
  readonly total: number;
}

/** Keeps the first and the last bytes of a stream, `limit` in all, however much is written. */
export class BoundedOutput {
  #total = 0;
  readonly #head: Buffer[] = [];
  /** A ring, allocated once the head is full. */
  #tail: Buffer | undefined;
  readonly #headSize: number;
  readonly #tailSize: number;

  constructor(readonly limit: number) {
    this.#tailSize = Math.ceil(limit / 2);
    this.#headSize = limit - this.#tailSize;
  }

  get totalBytes(): number {
    return this.#total;
  }

  get isCut(): boolean {
    return this.#total > this.limit;
  }

  /** Copies what it keeps, so the caller may reuse `chunk`. */
  readonly write = (chunk: Buffer): void => {
    const forHead = Math.min(chunk.length, Math.max(0, this.#headSize - this.#total));
    if (forHead > 0) this.#head.push(Buffer.from(chunk.subarray(0, forHead)));
    this.#total += chunk.length;
    if (forHead === chunk.length) return;
    const kept = chunk.subarray(Math.max(forHead, chunk.length - this.#tailSize));
    this.#tail ??= Buffer.allocUnsafe(this.#tailSize);
    const copied = kept.copy(this.#tail, (this.#total - kept.length - this.#headSize) % this.#tailSize);
    kept.copy(this.#tail, 0, copied);
  };

  /** The bytes kept: the whole stream unless `isCut`. */
  bytes(): Buffer {
    return Buffer.concat([...this.#head, ...this.#tailParts()]);
  }

  /** The stream as text, with a note where the middle was cut. `advice` says how to get at the rest. */
  text(advice = ''): string {
    if (!this.isCut) return this.bytes().toString();
    const head = new StringDecoder().write(Buffer.concat(this.#head));
    const tail = fromCharacterStart(Buffer.concat(this.#tailParts())).toString();
    const cut = this.#total - this.limit;
    return `${head}\n[... ${cut} bytes cut from ${formatBytes(this.#total)} of output${advice && `; ${advice}`} ...]\n${tail}`;
  }

  /** The end of the stream as text. */
  latest(maxBytes: number): string {
    return lastBytesAsText(this.latestBytes(maxBytes), maxBytes);
  }

  protected latestBytes(maxBytes: number): Buffer {
    const parts = this.isCut ? this.#tailParts() : [...this.#head, ...this.#tailParts()];
    let latest = Buffer.alloc(0);
    for (let part = parts.pop(); part && latest.length < maxBytes; part = parts.pop()) {
      latest = Buffer.concat([part.subarray(latest.length - maxBytes), latest]);
    }
    return latest;
  }

  /** For `restore`, in another process. */
  save(): SavedOutput {
    return { kept: this.bytes().toString('base64'), total: this.#total };
  }

  restore({ kept, total }: SavedOutput): void {
    this.refill(Buffer.from(kept, 'base64'), total);
  }

  /** Takes what one with at least this limit has kept of `total` bytes. */
  refill(bytes: Buffer, total: number): void {
    this.write(bytes.subarray(0, this.#headSize));
    this.#total += total - bytes.length;
    this.write(bytes.subarray(this.#headSize));
  }

  lastLine(): string {
    const end = this.latest(LAST_LINE_BYTES).trimEnd();
    return end.slice(Math.max(end.lastIndexOf('\n'), end.lastIndexOf('\r')) + 1);
  }

  #tailParts(): Buffer[] {
    if (!this.#tail) return [];
    const written = this.#total - this.#headSize;
    if (written <= this.#tailSize) return [this.#tail.subarray(0, written)];
    const oldest = written % this.#tailSize;
    return [this.#tail.subarray(oldest), this.#tail.subarray(0, oldest)];
  }
}

export function boundText(text: string, limit: number, advice = ''): string {
  if (Buffer.byteLength(text) <= limit) return text;
  const output = new BoundedOutput(limit);
  output.write(Buffer.from(text));
  return output.text(advice);
}

export function trimNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n' || text[end - 1] === '\r') end--;
  return text.slice(0, end);
}
