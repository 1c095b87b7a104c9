import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readOutputTool } from '../../../src/calls/tasks/read-output.ts';
import { checkArguments } from '../../../src/catalog/arguments.ts';
import { DEFAULT_LIMITS } from '../../../src/config/limits.ts';
import { readRange } from '../../../src/support/read-range.ts';
import { tempFolder } from '../../helpers/files.ts';
import { callContext, caller } from '../../helpers/gateway.ts';

/** ReadOutput over a store that holds one output, "abc", for the test's caller. */
function withOutput(output) {
  const file = join(tempFolder({ output }), 'output');
  const readFile = (start, length) => readRange(file, start, length);
  const store = { read: async (id, asker) => (id === 'abc' && asker === caller.name ? readFile : undefined) };
  const tool = readOutputTool(store, DEFAULT_LIMITS, async () => false);
  async function read(args, context) {
    const checked = await checkArguments(tool.name, tool.parameters, { id: 'abc', ...args });
    const [{ text }] = (await tool.run(checked, callContext(context))).content;
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(65_536);
    return text;
  }
  /** Follows each note to the end, and returns the pages without their notes. */
  async function readAll(args) {
    const pages = [];
    for (let offset = '0'; offset; ) {
      const page = await read({ ...args, offset });
      pages.push(page.slice(0, page.lastIndexOf('\n') + 1).slice(0, -1));
      offset = /offset (\d+)\.]$/.exec(page)?.[1];
    }
    return pages;
  }
  return { file, read, readAll };
}

test.each([
  ['text', Buffer.from('aß漢🙂\r\n\n'.repeat(30_000))],
  ['bytes that are not UTF-8', Buffer.alloc(100_000, 0xff)],
])('pages of %s stay under the cap and join up to the whole', async (_, output) => {
  expect((await withOutput(output).readAll({ limit: 1e9 })).join('')).toBe(output.toString());
});

test('a page holds whole characters and says how to go on', async () => {
  const { read } = withOutput('a🙂b');
  expect(await read({ limit: 3 })).toBe('a\n[Bytes 0 to 1 of 6. For more, call ReadOutput again with offset 1.]');
  expect(await read({ offset: 3 })).toBe('🙂b\n[Bytes 1 to 6 of 6. That is the end.]');
  expect(await read({ offset: 6 })).toBe('\n[Bytes 6 to 6 of 6. That is the end.]');
  await expect(read({ offset: 7 })).rejects.toThrow('offset 7 is past the end: there are 6 bytes.');
});

test('a half-written character waits for the next page', async () => {
  const bytes = Buffer.from('a🙂');
  const { file, read } = withOutput(bytes.subarray(0, 3));
  expect(await read()).toMatch(/^a\n.*offset 1\.]$/);
  appendFileSync(file, bytes.subarray(3));
  expect(await read({ offset: 1 })).toMatch(/^🙂\n/);
});

test('a search gives each matching line once, with its offset', async () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `ß ${index}`);
  const output = Buffer.from(lines.join('\r\n'));
  const { read, readAll } = withOutput(output);
  const pages = await readAll({ pattern: '7$' });
  const expected = lines.filter((line) => line.endsWith('7')).map((line) => `${output.indexOf(`${line}\r`)}: ${line}`);
  expect(pages).toHaveLength(2);
  expect(pages.join('\n').split('\n')).toEqual(expected);
  expect(await read({ pattern: 'x' })).toContain('No line matches. That is the end.');
  await expect(read({ pattern: '(' })).rejects.toThrow('Not a valid regular expression');
});

test('of a long line, a search shows the part with the match', async () => {
  const { read } = withOutput(`${'ß'.repeat(100_000)}needle${'x'.repeat(100_000)}`);
  expect(await read({ pattern: 'needle' })).toMatch(/^199800: …ß{100}needlex{294}…\n/);
});

test('a line that straddles the end of one search is found by the next', async () => {
  const filler = `${'x'.repeat(1024 * 1024 - 1)}\n`.repeat(16).slice(3);
  const { readAll } = withOutput(`${filler}needle\n`);
  expect(await readAll({ pattern: 'needle' })).toEqual(['', `${filler.length}: needle`]);
});

test('takes task URIs, and explains an ID that is unknown, foreign or expired', async () => {
  const { file, read } = withOutput('kept');
  for (const id of ['sysgate://tasks/abc', 'simple-mcp://tasks/abc']) expect(await read({ id })).toMatch(/^kept\n/);
  await expect(read({ id: 'abd' })).rejects.toThrow('No output is kept for "abd"');
  await expect(read({}, { caller: { name: 'other', roles: [] } })).rejects.toThrow('No output is kept');
  rmSync(file);
  await expect(read()).rejects.toThrow('the output has expired');
});
