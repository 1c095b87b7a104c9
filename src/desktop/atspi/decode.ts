const HEADER = 16;
const MAX_MESSAGE = 2 ** 27;
const MAX_READERS = 256;
const LITTLE_ENDIAN = 0x6c;
const FIELD = { interface: 2, replySerial: 5, sender: 7, signature: 8 };

export interface Received {
  readonly type: number;
  readonly replySerial?: number;
  readonly interface?: string;
  readonly sender?: string;
  readonly signature: string;
  /** Throws if it is malformed, or has a type that AT-SPI's replies do not use. */
  body(): unknown[];
}

class Cursor {
  at = 0;
  readonly #isLittle: boolean;

  constructor(readonly bytes: Buffer) {
    this.#isLittle = bytes[0] === LITTLE_ENDIAN;
  }

  /** Aligns, and gives the offset of the next `size` bytes. */
  take(alignment: number, size: number): number {
    const start = (this.at + alignment - 1) & -alignment;
    this.at = start + size;
    if (this.at > this.bytes.length) throw new Error('a message ended early');
    return start;
  }

  unsigned(): number {
    return this.#isLittle ? this.bytes.readUInt32LE(this.take(4, 4)) : this.bytes.readUInt32BE(this.take(4, 4));
  }

  double(): number {
    return this.#isLittle ? this.bytes.readDoubleLE(this.take(8, 8)) : this.bytes.readDoubleBE(this.take(8, 8));
  }

  byte(): number {
    return this.bytes.readUInt8(this.take(1, 1));
  }

  text(length: number): string {
    const start = this.take(1, length + 1);
    return length === 0 ? '' : this.bytes.toString('utf8', start, start + length);
  }
}

type Reader = (cursor: Cursor) => unknown;

const string: Reader = (cursor) => cursor.text(cursor.unsigned());
const SIMPLE: Record<string, Reader> = {
  u: (cursor) => cursor.unsigned(),
  i: (cursor) => cursor.unsigned() | 0,
  b: (cursor) => cursor.unsigned() !== 0,
  d: (cursor) => cursor.double(),
  s: string,
  o: string,
  g: (cursor) => cursor.text(cursor.byte()),
  v: (cursor) => readersFor(cursor.text(cursor.byte()))[0]?.(cursor),
};

/** Takes one complete type off the front of `codes`. */
function compile(codes: string[]): Reader {
  const code = codes.shift() ?? '';
  // An entry of a dictionary is read as a pair.
  if (code === '(' || code === '{') {
    const members: Reader[] = [];
    while (codes[0] !== (code === '(' ? ')' : '}')) members.push(compile(codes));
    codes.shift();
    return (cursor) => {
      cursor.take(8, 0);
      return members.map((read) => read(cursor));
    };
  }
  if (code === 'a') {
    const alignment = /[({d]/.test(codes[0] ?? '') ? 8 : 1;
    const read = compile(codes);
    return (cursor) => {
      const length = cursor.unsigned();
      const end = cursor.take(alignment, 0) + length;
      const items = [];
      for (let before = -1; cursor.at < end && cursor.at > before; items.push(read(cursor))) before = cursor.at;
      return items;
    };
  }
  const read = SIMPLE[code];
  if (!read) throw new Error(`a message has the unknown type "${code}"`);
  return read;
}

const compiled = new Map<string, Reader[]>();

function readersFor(signature: string): Reader[] {
  const known = compiled.get(signature);
  if (known) return known;
  const readers = [];
  for (const codes = [...signature]; codes.length > 0; ) readers.push(compile(codes));
  if (compiled.size < MAX_READERS) compiled.set(signature, readers);
  return readers;
}

function decode(bytes: Buffer): Received {
  const cursor = new Cursor(bytes);
  cursor.at = 12;
  const end = HEADER + cursor.unsigned();
  const fields: unknown[] = [];
  while (cursor.at < end) fields[bytes.readUInt8(cursor.take(8, 1))] = SIMPLE.v?.(cursor);
  cursor.take(8, 0);
  const signature = String(fields[FIELD.signature] ?? '');
  return {
    type: bytes.readUInt8(1),
    replySerial: fields[FIELD.replySerial] as number | undefined,
    interface: fields[FIELD.interface]?.toString(),
    sender: fields[FIELD.sender]?.toString(),
    signature,
    body: () => readersFor(signature).map((read) => read(cursor)),
  };
}

function sizeAt(bytes: Buffer, at: number): number {
  const word = (offset: number) =>
    bytes[at] === LITTLE_ENDIAN ? bytes.readUInt32LE(at + offset) : bytes.readUInt32BE(at + offset);
  const size = HEADER + Math.ceil(word(12) / 8) * 8 + word(4);
  if (size > MAX_MESSAGE) throw new Error('a message is too long');
  return size;
}

/**
 * Turns a socket's chunks into messages, and throws on a malformed one. The library's reader parses each signature
 * anew and copies each reply twice, which took most of a snapshot's time.
 */
export function messageReader(receive: (message: Received) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let [held, needed] = [0, HEADER];
  return (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) return;
    const bytes = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    let at = 0;
    for (; ; at += needed) {
      needed = bytes.length - at < HEADER ? HEADER : sizeAt(bytes, at);
      if (bytes.length - at < needed) break;
      receive(decode(bytes.subarray(at, at + needed)));
    }
    held = bytes.length - at;
    chunks = held > 0 ? [bytes.subarray(at)] : [];
  };
}
