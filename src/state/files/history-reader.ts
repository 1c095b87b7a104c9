// The newest lines are at the end of a file, so files are read backwards.
import type { FileHandle } from 'node:fs/promises';
import { finished } from 'node:stream/promises';
import { createGunzip, deflateRawSync, inflateRawSync } from 'node:zlib';
import { messageOf } from '../../support/errors.ts';

const CHUNK_BYTES = 64 * 1024;
const HEAD_BYTES = 1024;
/** Of one gzip file, packed. */
const MAX_HELD_BYTES = 256 * 2 ** 20;
/** Far more than the audit trail writes. A longer line is damage, and its start is ignored. */
const MAX_LINE_BYTES = 16 * 2 ** 20;
const LINE_FEED = 10;

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

/** The text of one file. */
export interface Content {
  /** Its first bytes. */
  head(): Promise<Buffer>;
  /** Its chunks, last first. */
  backwards(): AsyncIterable<Buffer>;
  /** Why a part of it is missing. */
  readonly fault?: string;
}

export const plainContent = (file: FileHandle, size: number): Content => ({
  head: () => readAt(file, 0, HEAD_BYTES),
  async *backwards() {
    for (let end = size; end > 0; end -= CHUNK_BYTES) {
      const length = Math.min(end, CHUNK_BYTES);
      const chunk = await readAt(file, end - length, length);
      if (chunk.length < length) throw new Error('it was truncated during the search; search again');
      yield chunk;
    }
  },
});

/** Gives all that can be unpacked to `take`, and resolves with what kept it from the rest. */
async function unpack(file: FileHandle, take: (chunk: Buffer) => void, signal?: AbortSignal) {
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES }).on('data', take);
  const fault = finished(gunzip).then(() => undefined, messageOf);
  // One write at a time: a pipe would drop what it still holds when the file turns out to be cut off.
  for (let position = 0; !gunzip.destroyed && !signal?.aborted; position += CHUNK_BYTES) {
    const chunk = await readAt(file, position, CHUNK_BYTES);
    if (chunk.length === 0) break;
    await Promise.race([new Promise((resolve) => gunzip.write(chunk, resolve)), fault]);
  }
  gunzip.end();
  return fault;
}

/** gzip unpacks only forwards. So it is read once, and held as chunks that are packed each by itself. It needs no disk. */
export async function gzipContent(file: FileHandle, signal?: AbortSignal): Promise<Content> {
  const held: Buffer[] = [];
  let heldBytes = 0;
  let head: Buffer | undefined;
  let tooLarge: string | undefined;
  const hold = (chunk: Buffer) => {
    head ??= chunk.subarray(0, HEAD_BYTES);
    // A copy, since zlib's result is a part of a larger buffer.
    const packed = Buffer.from(deflateRawSync(chunk, { level: 1 }));
    held.push(packed);
    heldBytes += packed.length;
    while (heldBytes > MAX_HELD_BYTES) {
      heldBytes -= held.shift()?.length ?? 0;
      tooLarge = 'it is too large for its oldest lines to be read; unpack it';
    }
  };
  const fault = (await unpack(file, hold, signal)) ?? tooLarge;
  return {
    fault,
    head: async () => head ?? Buffer.alloc(0),
    async *backwards() {
      for (let packed = held.pop(); packed; packed = held.pop()) {
        yield inflateRawSync(packed, { chunkSize: CHUNK_BYTES });
        // These chunks are in memory already, so nothing else would let other work run.
        await new Promise(setImmediate);
      }
    },
  };
}

/** Turns chunks that come last first into batches of lines, last first. */
export async function* linesBackwards(chunks: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  let endOfLine: Buffer[] = [];
  for await (const chunk of chunks) {
    const firstBreak = chunk.indexOf(LINE_FEED);
    if (firstBreak >= 0) {
      const lastBreak = chunk.lastIndexOf(LINE_FEED);
      const lines = chunk.toString('utf8', firstBreak, lastBreak).split('\n').slice(1);
      lines.push(Buffer.concat([chunk.subarray(lastBreak + 1), ...endOfLine]).toString());
      endOfLine = [chunk.subarray(0, firstBreak)];
      yield lines.reverse();
    } else if (endOfLine.length * CHUNK_BYTES < MAX_LINE_BYTES) endOfLine.unshift(chunk);
  }
  yield [Buffer.concat(endOfLine).toString()];
}
