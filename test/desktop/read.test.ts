import { expect, test } from 'vitest';
import { parseRange, rangeName } from '../../src/desktop/atspi/cells.ts';
import { pagesOf } from '../../src/desktop/view/read/pages.ts';

test.each([
  ['a1:c4', 'A1:C4'],
  [' C4 : A1 ', 'A1:C4'],
  ['Z9', 'Z9:Z9'],
  ['AA1:XFD1048576', 'AA1:XFD1048576'],
])('the range "%s" is %s', (text, name) => {
  expect(rangeName(parseRange(text))).toBe(name);
});

test.each(['', 'A0', 'A', '1:2', 'A1:', 'A1:B2:C3'])('"%s" is no range', (text) => {
  expect(parseRange(text)).toBeUndefined();
});

test.each([
  ['short lines', 'Grüße 漢字\n'.repeat(300)],
  ['one line', '🙂é'.repeat(900)],
])('pages of %s fit their size and join up, from either end', (_, text) => {
  for (const fromEnd of [false, true]) {
    const pages = pagesOf(text, 257, fromEnd);
    expect(Math.max(...pages.map((page) => Buffer.byteLength(page)))).toBeLessThanOrEqual(257);
    expect((fromEnd ? pages.toReversed() : pages).join('')).toBe(text);
    expect(pages.every((page) => page.endsWith('\n'))).toBe(text.includes('\n'));
  }
});
