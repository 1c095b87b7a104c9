import { isUtf8 } from 'node:buffer';
import mime from 'mime/lite';
import type { ResourceContents } from '../../catalog/content.ts';

export const isText = (bytes: Buffer): boolean => isUtf8(bytes) && !bytes.includes(0);

export const mimeTypeOf = (path: string | undefined): string | undefined => (path && mime.getType(path)) || undefined;

/** Text where the bytes are text, a blob otherwise. */
export function toContents(uri: string, bytes: Buffer, mimeType: string | undefined): ResourceContents {
  return isText(bytes)
    ? { uri, mimeType: mimeType ?? 'text/plain', text: bytes.toString() }
    : { uri, mimeType: mimeType ?? 'application/octet-stream', blob: bytes.toString('base64') };
}
