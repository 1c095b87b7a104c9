import { execFileSync } from 'node:child_process';
import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextFilter } from '../../src/output/text-filter.ts';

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
  ['a shorter frame', 'äöüdef\r漢Y', '漢Yüdef'],
  ['a line wiped with spaces', 'working\r       \rok\n', 'ok\n'],
  ['overstrike', 'b\bbo\bo _\bu', 'bo u'],
  ['lines that are redrawn', 'a 1\nb 1\n\x1b[2A\x1b[2Ka 2\n\x1b[2Kb 2\n', 'a 2\nb 2\n'],
  ['a saved cursor', 'at \x1b71%\x1b899%', 'at 99%'],
  ['a cleared screen', 'old\n\x1b[H\x1b[2Jnew', 'new'],
  ['a title that never ends', '\x1b]0;oops\nstill here', '0;oops\nstill here'],
  ['a code that the end cuts short', 'a\x1b[3', 'a'],
  ['tabs, NULs and end spaces', '\x1b[ma\tb\0c  \n', 'a\tb\0c  \n'],
])('%s', (_, text, expected) => {
  expect([shown([text]), shown(byteByByte(text))]).toEqual([expected, expected]);
});

test('the text is what xterm.js is left showing', async () => {
  const words = ['a', 'long word', 'é', ' ', '\n', '\n', '\r', '\b', '\x1b]2;title\x07'];
  const sequences = ['31m', 'K', '1K', '2K', 'A', '2A', '2C', '3D', 'G', '4G', 'F', 'J'].map((end) => `\x1b[${end}`);
  const visible = (text) => text.replace(/ +$/gm, '').trimEnd();
  const samples = fc.sample(fc.array(fc.constantFrom(...words, ...sequences), { maxLength: 20, size: 'max' }), {
    seed: 1,
    numRuns: 500,
  });
  for (const chunks of samples) {
    const terminal = new xterm.Terminal({ cols: 200, rows: 24, convertEol: true, allowProposedApi: true });
    await new Promise((resolve) => terminal.write(chunks.join(''), resolve));
    const lines = Array.from({ length: 24 }, (_, row) => terminal.buffer.active.getLine(row).translateToString());
    expect(visible(shown(chunks)), JSON.stringify(chunks)).toBe(visible(lines.join('\n')));
  }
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
  ['that a frame overwrites in part', 'hunter2\rX', 'Xsecret]'],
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
