import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BoundedOutput, boundText } from '../../src/support/bounded-output.ts';
import { samples } from '../helpers/quick.ts';

test('the head and the tail are kept however the stream is split', () => {
  fc.assert(
    fc.property(fc.array(fc.uint8Array({ maxLength: 40 })), fc.integer({ min: 1, max: 60 }), (chunks, limit) => {
      const output = new BoundedOutput(limit);
      for (const chunk of chunks) output.write(Buffer.from(chunk));
      const all = Buffer.concat(chunks);
      const ends = [all.subarray(0, Math.floor(limit / 2)), all.subarray(-Math.ceil(limit / 2))];
      expect(output.bytes()).toEqual(all.length <= limit ? all : Buffer.concat(ends));
    }),
    { seed: 1, numRuns: samples(2000) },
  );
});

test('a cut never splits a character', () => {
  expect(boundText('漢'.repeat(10), 8)).toBe('漢\n[... 22 bytes cut from 30 bytes of output ...]\n漢');
});
