import { constants } from 'node:fs';
import { type FileHandle, open, readlink } from 'node:fs/promises';
import { messageOf, UserError } from '../../support/errors.ts';
import { formatBytes } from '../../support/units.ts';
import { reasonFor } from './file-refusal.ts';

const CHUNK_BYTES = 64 * 1024;

/** Reads by chunks, since files under /proc have no size and a log can grow meanwhile. */
async function readUpTo(file: FileHandle, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  for (let total = 0; total <= maxBytes; ) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES));
    if (bytesRead === 0) return Buffer.concat(chunks);
    chunks.push(buffer.subarray(0, bytesRead));
    total += bytesRead;
  }
  return undefined;
}

/** Reads a regular file of at most `maxBytes`. `isReal`: the path was checked as a real one, and must still be. */
export async function readBounded(path: string, maxBytes: number, { isReal = false } = {}): Promise<Buffer> {
  const refuse = (reason: string) => new UserError(`Cannot read ${path}: ${reason}.`);
  // O_NONBLOCK, or opening a FIFO would wait for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY).catch((error) => {
    throw refuse(reasonFor(error) ?? messageOf(error));
  });
  try {
    // A file that an editor has just replaced is still the one that was checked.
    if (isReal && ![path, `${path} (deleted)`].includes(await readlink(`/proc/self/fd/${file.fd}`))) {
      throw refuse('it was moved, or became a link');
    }
    const stats = await file.stat();
    if (!stats.isFile()) throw refuse('it is not a regular file');
    const bytes = stats.size > maxBytes ? undefined : await readUpTo(file, maxBytes);
    if (!bytes) throw refuse(`it is larger than the limit of ${formatBytes(maxBytes)}`);
    return bytes;
  } finally {
    await file.close();
  }
}
