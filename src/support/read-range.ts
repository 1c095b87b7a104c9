import { open } from 'node:fs/promises';

/** Up to `length` bytes from `start`, and the size of the whole. */
export type ReadRange = (start: number, length: number) => Promise<{ bytes: Buffer; size: number }>;

/** Up to `length` bytes of a regular file from `start`, and the file's size. */
export async function readRange(path: string, start: number, length: number): Promise<{ bytes: Buffer; size: number }> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const bytes = Buffer.alloc(Math.max(0, Math.min(length, size - start)));
    let filled = 0;
    while (filled < bytes.length) {
      const { bytesRead } = await file.read(bytes, filled, bytes.length - filled, start + filled);
      if (bytesRead === 0) return { bytes: bytes.subarray(0, filled), size: start + filled };
      filled += bytesRead;
    }
    return { bytes, size };
  } finally {
    await file.close();
  }
}
