import { promisify } from 'node:util';
import { crc32, deflate } from 'node:zlib';

interface Size {
  readonly width: number;
  readonly height: number;
}

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
const EIGHT_BIT_RGB = [8, 2, 0, 0, 0];

function chunk(type: string, data: Buffer): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

/** Unfiltered RGB rows. Each pixel is the mean of those it replaces, so that thin strokes survive. */
function scanlines(pixels: Buffer, from: Size, to: Size): Buffer {
  const lines = Buffer.alloc((to.width * 3 + 1) * to.height);
  let out = 0;
  for (let y = 0; y < to.height; y++) {
    const top = Math.floor((y * from.height) / to.height);
    const bottom = Math.floor(((y + 1) * from.height) / to.height);
    out++;
    for (let x = 0, left = 0; x < to.width; x++) {
      const right = Math.floor(((x + 1) * from.width) / to.width);
      let red = 0;
      let green = 0;
      let blue = 0;
      for (let row = top; row < bottom; row++) {
        const end = (row * from.width + right) * 4;
        for (let at = (row * from.width + left) * 4; at < end; at += 4) {
          blue += pixels[at] ?? 0;
          green += pixels[at + 1] ?? 0;
          red += pixels[at + 2] ?? 0;
        }
      }
      const count = (bottom - top) * (right - left);
      lines[out++] = red / count;
      lines[out++] = green / count;
      lines[out++] = blue / count;
      left = right;
    }
  }
  return lines;
}

/** `pixels` has four bytes for each: blue, green, red and one unused. `scale` is at most 1. */
export async function encodePng(pixels: Buffer, size: Size, scale: number): Promise<Buffer> {
  const scaled = (side: number) => Math.max(1, Math.round(side * scale));
  const to = { width: scaled(size.width), height: scaled(size.height) };
  const header = Buffer.concat([Buffer.alloc(8), Buffer.from(EIGHT_BIT_RGB)]);
  header.writeUInt32BE(to.width, 0);
  header.writeUInt32BE(to.height, 4);
  const data = await promisify(deflate)(scanlines(pixels, size, to), { level: 4 });
  return Buffer.concat([SIGNATURE, chunk('IHDR', header), chunk('IDAT', data), chunk('IEND', Buffer.alloc(0))]);
}
