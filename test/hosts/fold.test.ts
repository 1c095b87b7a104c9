import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Folded } from '../../src/hosts/fold.ts';
import { quoted } from '../../src/hosts/quote.ts';
import { MarkedStream } from '../../src/hosts/ssh/marks.ts';
import { withControlsShown } from '../../src/support/quoting.ts';
import { samples } from '../helpers/quick.ts';

const ok = (name, text) => ({ name, outcome: 'ok', text });
const LINE_BREAKS = /\r\n|[\n\r\v\f\u0085\u2028\u2029]/;

test('whatever a host prints, and wherever it is cut, each of its lines starts with a bar', () => {
  const piece = fc.constantFrom('ok: db1', '\n', '\r', '\u2028', '\v', '\x85', '\x1b[1G', '[... ', 'é'.repeat(90));
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 200, size: 'max' }), (pieces) => {
      const folded = new Folded('summary', [ok('web1', pieces.join('')), ok('web2', 'fine')]);
      for (const text of [folded.whole, folded.within(2048, 'advice')]) {
        const unquoted = text.split(LINE_BREAKS).filter((line) => !line.startsWith('| '));
        const own = /^(summary|ok: web[12]|\[Cut to fit; advice\.\]|\[\.\.\. \d+ bytes cut .* offset \d+ \.\.\.\])$/;
        expect(unquoted.filter((line) => !own.test(line))).toEqual([]);
        expect(text).not.toContain('\x1b');
      }
    }),
  );
});

test('hosts that differ only in the host of a hint share an entry', () => {
  const answers = ['web1', 'web2'].map((name) => ok(name, `Next: PortOwner {"host":"${name}"}`));
  expect(new Folded('summary', answers).whole).toBe('summary\nok: web1, web2\n| Next: PortOwner {"host":"web1"}');
});

test('among 200 hosts that all differ in their figures, the one that says something else comes first', () => {
  const answers = Array.from({ length: 200 }, (_, index) =>
    ok(
      `web-${index}`,
      `Host web-${index}\nload ${index / 7}\n${index === 170 ? 'CRITICAL: /var is full' : 'Nothing needs attention.'}`,
    ),
  );
  const text = new Folded('summary', answers).within(4096, 'advice');
  expect(text).toMatch(/^summary\nok: web-170\n.*\n.*\n\| CRITICAL/);
  expect(text).toMatch(/\nNot shown, from offset \d+: web-\d+, .* and \d+ more\n/);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4096);
});

test('the result keeps to its bound, for any number of hosts, names and sizes', () => {
  const answer = fc.record({
    name: fc.nat(252).map((length) => 'h'.repeat(length + 1)),
    outcome: fc.constantFrom('ok', 'error', 'skipped'),
    text: fc.nat(3000).map((length) => '漢\n'.repeat(length)),
  });
  fc.assert(
    fc.property(
      fc.array(answer, { minLength: 2, maxLength: 60, size: 'max' }),
      fc.integer({ min: 2048, max: 9000 }),
      (answers, bound) => {
        expect(Buffer.byteLength(new Folded('summary', answers).within(bound, 'advice'))).toBeLessThanOrEqual(bound);
      },
    ),
    { numRuns: samples(40) },
  );
});

test("a launcher's answers are told from output, wherever the chunks end", () => {
  const mark = Buffer.from('\xfemark', 'latin1');
  const stream = Buffer.from('a\xfe\xfema\n\xfemarkexit 0\nb\xfe\xfemarkend\n', 'latin1');
  for (let size = 1; size <= stream.length; size++) {
    const seen = [];
    const reader = { output: (chunk) => seen.push(chunk.toString('latin1')), answer: (text) => seen.push(`<${text}>`) };
    const marked = new MarkedStream(mark, reader);
    for (let at = 0; at < stream.length; at += size) marked.write(stream.subarray(at, at + size));
    expect(seen.join('')).toBe('a\xfe\xfema\n<exit 0>b\xfe<end>');
  }
});

test('quoting spells out what withControlsShown does, and keeps to its room', () => {
  const piece = fc.constantFrom('a', '\n', '\r', '\t', '\0', 'é', '\x85', '漢', '\u200b', '😀', '\u{e0041}');
  const text = fc.array(piece, { minLength: 1, maxLength: 300, size: 'max' }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(text, fc.integer({ min: 20, max: 900 }), (given, room) => {
      const whole = `| ${withControlsShown(given.replaceAll('\r\n', '\n')).replaceAll('\n', '\n| ')}`;
      expect(quoted(given).toString()).toBe(whole);
      const cut = quoted(given, room);
      const [head, tail = ''] = cut.toString().split(/(?:\n\| )\[\.\.\. the middle was not kept.*\n\| /);
      expect([whole.startsWith(head), whole.endsWith(tail), cut.length < room + 100]).toEqual([true, true, true]);
    }),
    { numRuns: samples(500) },
  );
});
