import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { encodePng } from '../../../src/desktop/x11/png.ts';

/** Two rows of two pixels, each as blue, green, red and an unused byte. */
const PIXELS = Buffer.from([0, 0, 200, 9, 0, 100, 0, 9, 40, 0, 0, 9, 0, 0, 0, 9]);
const SIZE = { width: 2, height: 2 };

async function decoded(scale) {
  const { width, height, data } = PNG.sync.read(await encodePng(PIXELS, SIZE, scale));
  return { width, height, rgba: [...data] };
}

test("the screen's pixels keep their colours and places", async () => {
  expect(await decoded(1)).toEqual({ ...SIZE, rgba: [200, 0, 0, 255, 0, 100, 0, 255, 0, 0, 40, 255, 0, 0, 0, 255] });
});

test('a scaled pixel is the mean of those it replaces, and one is always left', async () => {
  for (const scale of [0.5, 0.01])
    expect(await decoded(scale)).toEqual({ width: 1, height: 1, rgba: [50, 25, 10, 255] });
});
