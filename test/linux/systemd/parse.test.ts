import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unitLimit } from '../../../src/linux/systemd/limit.ts';
import { unitName } from '../../../src/linux/systemd/names.ts';
import { parseCount, parseJournal, parseNames, parseProperties, parseTime } from '../../../src/linux/systemd/parse.ts';
import { samples } from '../../helpers/quick.ts';

const check = (property) => fc.assert(property, { seed: 252, numRuns: samples(300) });
const anyText = fc.string({ unit: 'binary' });

test('properties come back as printed, whatever their values hold', () => {
  const value = fc.oneof(anyText, fc.constant('a=b = c')).filter((text) => !text.includes('\n'));
  const block = fc.dictionary(fc.stringMatching(/^[A-Z][A-Za-z]{0,9}$/), value, { minKeys: 1, noNullPrototype: true });
  const print = (properties) =>
    Object.entries(properties)
      .map(([key, text]) => `${key}=${text}\n`)
      .join('');
  check(
    fc.property(
      fc.array(block),
      (blocks) => void expect(parseProperties(blocks.map(print).join('\n'))).toEqual(blocks),
    ),
  );
});

test('names come back from their quoting', () => {
  const quote = (name) => (name.includes('\\') ? JSON.stringify(name) : name);
  const names = fc.array(fc.stringMatching(/^[a-c\\@:.-]{1,12}$/));
  check(fc.property(names, (list) => void expect(parseNames(list.map(quote).join(' '))).toEqual(list)));
});

test('a journal cut anywhere gives the whole entries before the cut, as text or from bytes', () => {
  const line = ([message, asBytes], index) =>
    JSON.stringify({
      __CURSOR: `i=${index}`,
      __REALTIME_TIMESTAMP: '1000000',
      MESSAGE: asBytes ? [...Buffer.from(message)] : message,
    });
  check(
    fc.property(
      fc.array(fc.tuple(anyText, fc.boolean()), { minLength: 1 }),
      fc.nat(),
      fc.nat(),
      (messages, row, column) => {
        const lines = messages.map(line);
        const read = (kept) => parseJournal(`${kept.join('\n')}\n`).map(({ message }) => message);
        const written = messages.map(([message]) => message);
        expect(read(lines)).toEqual(written);
        const cut = row % lines.length;
        expect(read(lines.with(cut, lines[cut].slice(0, column % lines[cut].length)))).toEqual(written.slice(0, cut));
      },
    ),
  );
});

test('times are read to the second, and unset values as nothing', () => {
  check(
    fc.property(fc.nat(), (seconds) => {
      const time = new Date(seconds * 1000);
      expect(parseTime(`Mon ${time.toISOString().slice(0, 19).replace('T', ' ')} UTC`)).toEqual(time);
    }),
  );
  expect(['', 'n/a'].map(parseTime)).toEqual([undefined, undefined]);
  expect(['[not set]', '18446744073709551615', '0'].map(parseCount)).toEqual([undefined, undefined, 0]);
});

test.each([
  ['getty@tty1', 'getty@tty1.service'],
  ['a\\x2db.mount', 'a\\x2db.mount'],
  ['php8.2-fpm', 'php8.2-fpm.service'],
  ['-.mount', '-.mount'],
])('%s names %s', (text, name) => expect(unitName(text)).toBe(name));

test.each(['', '.service', '@a', 'a*', 'a?', '[a]', '/home', '../a', 'a b', 'a\n', 'a'.repeat(250)])(
  '%j names no unit',
  (text) => expect(() => unitName(text)).toThrow('must name one unit'),
);

test.each([
  ['nginx', 'nginx.service', true],
  ['nginx', 'nginx.socket', false],
  ['nginx', 'nginx-debug.service', false],
  ['nginx.*', 'nginx.socket', true],
  ['nginx.*', 'nginxx.service', false],
  ['php*-fpm', 'php8.2-fpm.service', true],
  ['getty@*', 'getty@tty1.service', true],
  ['a\\x2d*.mount', 'a\\x2db.mount', true],
  ['*.timer', 'a.timer.service', false],
  ['app[!0-9]', 'app1.service', false],
  ['app[!0-9]', 'appx.service', true],
  ['!nginx', 'ssh.service', false],
])('the limit %s, asked for %s, says %s', (entry, id, allowed) =>
  expect(unitLimit([entry]).allows(id, [id])).toBe(allowed),
);

test('an empty limit allows nothing', () => expect(unitLimit([]).allows('a.service', ['a.service'])).toBe(false));
