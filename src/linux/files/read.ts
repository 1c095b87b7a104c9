import { constants } from 'node:fs';
import { type FileHandle, open, readlink, realpath } from 'node:fs/promises';
import { messageOf, UserError } from '../../support/errors.ts';
import { isWithin } from '../../support/paths.ts';
import { formatBytes } from '../../support/units.ts';
import { reasonFor } from './refusal.ts';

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

/** Reads a regular file of at most `maxBytes`. With `root`, the file that was really opened must lie inside it. */
export async function readBounded(path: string, maxBytes: number, root?: string): Promise<Buffer> {
  const refuse = (reason: string) => new UserError(`Cannot read ${path}: ${reason}.`);
  // O_NONBLOCK, or opening a FIFO would wait for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY).catch((error) => {
    throw refuse(reasonFor(error) ?? messageOf(error));
  });
  try {
    if (root && !isWithin(await realpath(root), await readlink(`/proc/self/fd/${file.fd}`))) {
      throw refuse(`it leads outside ${root}`);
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
