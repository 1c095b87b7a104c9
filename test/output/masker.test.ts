import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker } from '../../src/output/masker.ts';
import { samples } from '../helpers/quick.ts';

test('secrets are masked alike however the stream is split', () => {
  const text = (minLength) => fc.string({ unit: fc.constantFrom('a', 'b', 'é'), minLength, maxLength: 5 });
  fc.assert(
    fc.property(fc.array(text(1), { minLength: 1, maxLength: 3 }), fc.array(text(0)), (secrets, chunks) => {
      const masker = new Masker(secrets);
      const masked = Buffer.concat([...chunks.map((chunk) => masker.push(Buffer.from(chunk))), masker.end()]);
      const longestFirst = secrets.toSorted((a, b) => b.length - a.length).join('|');
      expect(masked.toString()).toBe(chunks.join('').replace(new RegExp(longestFirst, 'g'), '[secret]'));
    }),
    { seed: 1, numRuns: samples(2000) },
  );
});

test('holds back only what may be the start of a secret, so that the latest output is current', () => {
  const secret = 'a-secret-of-more-than-sixteen-bytes';
  for (let cut = 0; cut < secret.length; cut++) {
    const masker = new Masker([secret]);
    expect(masker.push(Buffer.from(`a line\n${secret.slice(0, cut)}`)).toString()).toBe('a line\n');
    expect(masker.push(Buffer.from(`${secret.slice(cut)}\n`)).toString()).toBe('[secret]\n');
  }
});
