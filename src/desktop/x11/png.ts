import { once } from 'node:events';
import { constants } from 'node:zlib';
import { PNG, type PNGOptions } from 'pngjs';

interface Size {
  readonly width: number;
  readonly height: number;
}

/** RGB with no filter, which is quick to write, and small for the flat colours of a screen. */
const FORMAT: PNGOptions = {
  inputColorType: 2,
  colorType: 2,
  filterType: 0,
  deflateLevel: 3,
  deflateStrategy: constants.Z_DEFAULT_STRATEGY,
};

/** Each pixel is the mean of those it replaces, so that thin strokes survive. */
function scaledRgb(pixels: Buffer, from: Size, to: Size): Buffer {
  const rgb = Buffer.alloc(to.width * to.height * 3);
  let out = 0;
  for (let y = 0; y < to.height; y++) {
    const top = Math.floor((y * from.height) / to.height);
    const bottom = Math.floor(((y + 1) * from.height) / to.height);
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
      rgb[out++] = red / count;
      rgb[out++] = green / count;
      rgb[out++] = blue / count;
      left = right;
    }
  }
  return rgb;
}

/** `pixels` has four bytes for each: blue, green, red and one unused. `scale` is at most 1. */
export async function encodePng(pixels: Buffer, size: Size, scale: number): Promise<Buffer> {
  const scaled = (side: number) => Math.max(1, Math.round(side * scale));
  const to = { width: scaled(size.width), height: scaled(size.height) };
  const png = Object.assign(new PNG({ ...FORMAT }), to, { data: scaledRgb(pixels, size, to) });
  const chunks: Buffer[] = [];
  png.on('data', (chunk: Buffer) => chunks.push(chunk));
  await once(png.pack(), 'end');
  return Buffer.concat(chunks);
}
