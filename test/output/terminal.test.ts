import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextFilter } from '../../src/output/text-filter.ts';
import { samples } from '../helpers/quick.ts';

/** Filters the chunks, and moves the filter's state through JSON after each, as a task's keeper gets it. */
function shown(chunks, secrets = []) {
  let filter = new TextFilter(secrets, true);
  const parts = chunks.map((chunk) => {
    const part = filter.push(Buffer.from(chunk));
    filter = new TextFilter(secrets, true, JSON.parse(JSON.stringify(filter.save())));
    return part;
  });
  return Buffer.concat([...parts, filter.end()]).toString();
}

const byteByByte = (text) => [...Buffer.from(text)].map((byte) => [byte]);

test.each([
  ['colours', '\x1b[1;31mred\x1b[0m \x1b[38:2::1:2:3mtrue\x1b(B\x1b[m\x0f', 'red true'],
  ['titles and links', '\x1b]0;títle\x07a \x1b]8;;https://example.test\x1b\\link\x1b]8;;\x1b\\', 'a link'],
  ['private modes', '\x1b[?25l\x1b[?2J\x1b=a\x07\x1b[?25h', 'a'],
  ['Windows line ends', 'a\r\nb\r\r\n', 'a\nb\n'],
  ['frames', '10%\r50%\r100%\ndone', '100%\ndone'],
  ['shorter text after a carriage return', 'äöüdef\r漢Y', 'äöüdef\n漢Y'],
  ['a line wiped with spaces', 'working\r       \rok\n', 'ok\n'],
  ['lines that end in a carriage return', 'ann,100\rbob,2\rcy,3\r', 'ann,100\nbob,2\ncy,3'],
  ['such lines of numbers', '1,10%\r2,20%\r1/2/2027\r1/3/2027\r7\r8', '1,10%\n2,20%\n1/2/2027\n1/3/2027\n7\n8'],
  ['such lines with shares', 'web1 10%\rweb2 20%\r', 'web1 10%\nweb2 20%'],
  ['an error before a carriage return', 'ERROR: disk full\rretrying\n', 'ERROR: disk full\nretrying\n'],
  ['an error among frames', '\r1%\r2% failed: a\r3%\rfailed: b\r\x1b[K4%\n', '2% failed: a\nfailed: b\n4%\n'],
  ['an error that backspaces cover', 'failed\b\b\b\b\b\bfine', 'failed\nfine'],
  ['a counter', '\rRead 1 rows\rRead 20 rows\n', 'Read 20 rows\n'],
  ['a spinner', '⠋ wait\r⠙ wait\ndone |\b/\b-\bok', '⠙ wait\ndone ok'],
  [
    'the frames of git',
    'Got:  50% (1/2), 9 KiB | 1 KiB/s\rGot: 100% (2/2), 1.20 MiB, done.\n',
    'Got: 100% (2/2), 1.20 MiB, done.\n',
  ],
  ['the counters of mke2fs', 'tables: 0/8\b\b\b1/8\b\b\b   \b\b\bdone', 'tables: done'],
  ['a step forward', 'a\x1b[5Cb', 'a b'],
  ['overstrike', 'b\bbo\bo _\bu', 'bo u'],
  ['lines that are redrawn', 'a 1\nb 1\n\x1b[2A\x1b[2Ka 2\n\x1b[2Kb 2\n', 'a 2\nb 2\n'],
  ['a saved cursor', 'at \x1b71%\x1b850%\x1b899%', 'at 1%\n99%'],
  ['a cleared screen', 'old\n\x1b[H\x1b[2Jnew', 'old\nnew'],
  ['a title that never ends', '\x1b]0;oops\nstill here', '0;oops\nstill here'],
  ['a code that the end cuts short', 'a\x1b[3', 'a'],
  ['tabs, NULs and end spaces', '\x1b[ma\tb\0c  \n', 'a\tb\0c  \n'],
])('%s', (_, text, expected) => {
  expect([shown([text]), shown(byteByByte(text))]).toEqual([expected, expected]);
});

test('whatever the cursor does, each word comes out once and whole', () => {
  const codes = ['31m', 'K', '1K', '2K', 'A', '2A', 'B', '2C', '3D', 'G', '4G', 'F', 'J', '2J', 'H', 'u'];
  const between = fc.constantFrom('\n', '\r', '\r\n', '\b\b\b\b', ...codes.map((end) => `\x1b[${end}`));
  const keepsWords = (gaps) => {
    const words = gaps.map((_, index) => `w${index}word`);
    const text = shown(gaps.map((gap, index) => ` ${words[index]} ${gap}`));
    expect((text.match(/w\w*/g) ?? []).sort()).toEqual(words.sort());
  };
  fc.assert(fc.property(fc.array(between, { maxLength: 20, size: 'max' }), keepsWords), {
    seed: 1,
    numRuns: samples(500),
  });
});

test("of curl's meter, the heading and the last frame stay", () => {
  const meter = execFileSync('bash', ['-c', 'curl -o /dev/null "file://$0" 2>&1', process.execPath]);
  expect(meter.toString().split('\r').length).toBeGreaterThan(2);
  expect(shown([meter])).toMatch(/^ +% Total.*\n.*Speed\n100 .*\n$/);
});

test('a long line that grep colours, and one that ends in a spinner, pass whole', () => {
  const line = `${'a match '.repeat(samples(400_000))}\n`;
  const coloured = execFileSync('grep', ['--color=always', 'match'], { input: line, maxBuffer: 2 ** 25 });
  expect(shown(coloured.toString().match(/.{1,65536}/gs)) === line).toBe(true);
  const start = 'x'.repeat(8000);
  expect(shown([start, ...Array(4).fill('|\b/\b'.repeat(12_500)), 'done'])).toBe(`${start}done`);
});

test('the lines that an earlier release stored with a task come out', () => {
  const screen = { rows: ['start', '10%'], row: 1, at: 0, mark: { row: 0, column: 0 }, redraws: false };
  const filter = new TextFilter([], true, { held: ['', ''], terminal: { unplayed: '\x1b[', screen } });
  expect(Buffer.concat([filter.push(Buffer.from('1m20%\n')), filter.end()]).toString()).toBe('start\n20%\n');
});

test('long output and long lines pass whole, with a code or without', () => {
  const text = `${'é'.repeat(30_000)}\n${'line\n'.repeat(5000)}`;
  const inChunks = (whole) => whole.match(/.{1,7001}/gs);
  expect(shown(inChunks(text))).toBe(text);
  expect(shown(inChunks(`\x1b[1m${text}`))).toBe(text);
});

test('what is held back stays small', () => {
  for (const unit of ['x', 'x\n', '\x1b[999Cx', '\x1b[999C', '\x1b]', '\x1b[1', 'x\r']) {
    const filter = new TextFilter([], true);
    for (let turn = 0; turn < 10; turn++) filter.push(Buffer.from(`\x1b[m${unit.repeat(5000)}`));
    expect(JSON.stringify(filter.save()).length).toBeLessThan(20_000);
  }
});

test.each([
  [
    'that grep colours in part',
    execFileSync('grep', ['--color=always', 'nt'], { input: 'is hunter2\n' }),
    'is [secret]\n',
  ],
  ['that a frame overwrites in part', 'hunter2\rX', '[secret]\nX'],
  ['that is typed with a correction', 'huntx\ber2', '[secret]'],
])('a secret %s is masked', (_, text, expected) => {
  expect([shown([text], ['hunter2']), shown(byteByByte(text), ['hunter2'])]).toEqual([expected, expected]);
});

test('a secret that is part of the mask, or holds a carriage return, is masked once', () => {
  expect(shown(['a sec b\r\nc d'], ['sec', 'b\r\nc'])).toBe('a [secret] [secret] d');
});

test('the latest output shows no secret, whole or begun', () => {
  const filter = new TextFilter(['hunter2'], true);
  filter.push(Buffer.from('hun\x1b[1mter2 hun\x1b[1mte'));
  expect(filter.peek().toString()).toBe('[secret] ');
});

test('from the point where a stream turns out to be binary, it passes as it is', () => {
  expect(shown(['\x1b[1ma\n', [0, 0xff, 0x0d], 'b\rc'])).toBe('a\n\0\ufffd\rb\rc');
});
