// The newest lines are at the end of a file, so files are read backwards, with memory that does not grow with them.
import type { FileHandle } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';

const CHUNK_BYTES = 64 * 1024;
const GZIP_WINDOW_BYTES = 16 * 2 ** 20;
/** Far more than the audit trail writes. A longer line is damage, and its start is ignored. */
const MAX_LINE_BYTES = 16 * 2 ** 20;
const LINE_FEED = 10;

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

export async function* plainBackwards(file: FileHandle, size: number): AsyncGenerator<Buffer> {
  for (let end = size; end > 0; end -= CHUNK_BYTES) {
    const length = Math.min(end, CHUNK_BYTES);
    yield await readAt(file, end - length, length);
  }
}

/** Unlike the handle's own stream, this leaves the file open for the next pass. */
async function* forwards(file: FileHandle): AsyncGenerator<Buffer> {
  for (let position = 0; ; position += CHUNK_BYTES) {
    const chunk = await readAt(file, position, CHUNK_BYTES);
    if (chunk.length === 0) return;
    yield chunk;
  }
}

/** The last window of the unpacked bytes before `end`, and where it starts. */
async function windowBefore(file: FileHandle, end: number): Promise<{ chunks: Buffer[]; start: number }> {
  // With this flush, a file that was cut short gives what it has.
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
  const packed = Readable.from(forwards(file)).on('error', (error) => gunzip.destroy(error));
  const chunks: Buffer[] = [];
  let start = 0;
  let position = 0;
  try {
    for await (const chunk of packed.pipe(gunzip) as AsyncIterable<Buffer>) {
      chunks.push(chunk.subarray(0, Math.min(chunk.length, end - position)));
      position += chunk.length;
      if (position >= end) break;
      while (position - start > GZIP_WINDOW_BYTES) start += chunks.shift()?.length ?? 0;
    }
  } finally {
    packed.destroy();
  }
  return { chunks, start };
}

/** gzip unpacks only forwards. So each window takes a pass from the start, which needs no room on any disk. */
export async function* gzipBackwards(file: FileHandle): AsyncGenerator<Buffer> {
  for (let end = Number.POSITIVE_INFINITY; end > 0; ) {
    const { chunks, start } = await windowBefore(file, end);
    for (let chunk = chunks.pop(); chunk; chunk = chunks.pop()) {
      yield chunk;
      // These chunks are in memory already, so nothing else would let other work run.
      await new Promise(setImmediate);
    }
    end = start;
  }
}

/** Turns chunks that come last first into batches of lines, last first. */
export async function* linesBackwards(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<string[]> {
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
