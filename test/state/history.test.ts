import { appendFileSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readPage } from '../../src/audit/history-calls.ts';
import { createStateFolder } from '../../src/state/files/folder.ts';
import { FolderHistory } from '../../src/state/files/folder-history.ts';
import { FileHistory } from '../../src/state/files/history.ts';
import { gzipContent } from '../../src/state/files/history-reader.ts';
import { tempFolder } from '../helpers/files.ts';
import { IS_QUICK } from '../helpers/quick.ts';
import { at, collect, describeHistory, line, secondsOf } from './history-contract.ts';

function holding(files) {
  const file = join(tempFolder(files), 'audit.jsonl');
  return { file, history: new FileHistory(file, dirname(file)) };
}

const json = (each) => `${JSON.stringify(each)}\n`;
const lines = (...seconds) => seconds.map((second) => json(line(second))).join('');

describeHistory('the audit file', () => holding({}).history);

describeHistory('the state folder', () => {
  const stateDir = tempFolder();
  createStateFolder(stateDir);
  return new FolderHistory(stateDir, 2 ** 20);
});

test('a long call is listed once, however many changes came between its start and its end', async () => {
  const change = (call, outcome) => json(line(1, { call, outcome, changes: true }));
  const between = Array.from({ length: 45_000 }, (_, call) => change(`c${call}`, 'started') + change(`c${call}`, 'ok'));
  const { history } = holding({ 'audit.jsonl': change('long', 'started') + between.join('') + change('long', 'ok') });
  expect(await collect(history, { outcome: 'started' })).toEqual([]);
});

test.each([
  ['counts', 'audit.jsonl.1', 'audit.jsonl.2.gz', 'audit.jsonl.10.gz'],
  ['dates', 'audit.jsonl-20261201', 'audit.jsonl-20261124.gz', 'audit.jsonl-20251230.gz'],
  ['a mark before the extension', 'audit.1.jsonl', 'audit.2.jsonl.gz', 'audit.3.jsonl.gz'],
])('reads copies that were rotated with %s', async (_, newer, older, oldest) => {
  const { history } = holding({
    [newer]: lines(5, 6),
    [`${newer}.gz`]: 'still being written',
    [oldest]: gzipSync(lines(1, 2)),
    [older]: gzipSync(lines(3, 4)),
    'audit.jsonl': lines(7),
    'audit.jsonl.bak': lines(98),
    'other.jsonl.1': lines(99),
  });
  expect(secondsOf(await collect(history))).toEqual([7, 6, 5, 4, 3, 2, 1]);
});

test('reads a compressed file of many chunks, and lines longer than a chunk', async () => {
  const output = 'é'.repeat(100_000);
  const seconds = Array.from({ length: IS_QUICK ? 50 : 200 }, (_, second) => second);
  const text = seconds.map((second) => json(line(second, { output }))).join('');
  const entries = await collect(holding({ 'audit.jsonl.1.gz': gzipSync(text, { level: 1 }) }).history);
  expect(secondsOf(entries)).toEqual(seconds.toReversed());
  expect(entries.every((entry) => entry.line.output === output)).toBe(true);
});

test('a large compressed file is read from the disk once', async () => {
  const text = Buffer.alloc(40 * 2 ** 20, lines(1));
  const file = await open(`${holding({ 'audit.jsonl.gz': gzipSync(text, { level: 1 }) }).file}.gz`);
  onTestFinished(() => file.close());
  const read = vi.spyOn(file, 'read');
  let size = 0;
  for await (const chunk of (await gzipContent(file)).backwards()) size += chunk.length;
  const positions = read.mock.calls.map(([, , , position]) => position);
  expect([size, positions]).toEqual([text.length, [...new Set(positions)]]);
});

test('a rotation loses and repeats nothing, during a search or between two pages', async () => {
  const { file, history } = holding({ 'audit.jsonl': lines(3, 4), 'audit.jsonl.1': lines(1, 2) });
  const { next } = await readPage(history, {}, 1);
  const seen = [];
  for await (const entry of history.query({})) {
    if (seen.push(entry) > 1) continue;
    renameSync(`${file}.1`, `${file}.2`);
    renameSync(file, `${file}.1`);
    writeFileSync(file, lines(5));
  }
  expect(secondsOf(seen)).toEqual([4, 3, 2, 1]);
  expect(secondsOf(await collect(history, { after: next }))).toEqual([3, 2, 1]);
});

test.each([0, 2, 4])(
  'a rotation that compresses, after %i calls of a search, loses and repeats nothing',
  async (count) => {
    const { file, history } = holding({
      'audit.jsonl': lines(5, 6),
      'audit.jsonl.1.gz': gzipSync(lines(3, 4)),
      'audit.jsonl.2.gz': gzipSync(lines(1, 2)),
    });
    const seen = [];
    for await (const entry of history.query({})) {
      if (seen.push(entry) !== count + 1) continue;
      renameSync(`${file}.2.gz`, `${file}.3.gz`);
      renameSync(`${file}.1.gz`, `${file}.2.gz`);
      writeFileSync(`${file}.1.gz`, gzipSync(readFileSync(file)));
      rmSync(file);
    }
    expect(secondsOf(seen)).toEqual([6, 5, 4, 3, 2, 1]);
  },
);

const upTo = (count) => Array.from({ length: count }, (_, second) => second);

test('a file that is truncated during a search is named', async () => {
  const { file, history } = holding({ 'audit.jsonl': lines(...upTo(2000)) });
  const search = async () => {
    for await (const _ of history.query({})) truncateSync(file);
  };
  await expect(search()).rejects.toThrow('audit.jsonl (it was truncated during the search');
});

test('a compressed file that is cut off gives what it has, and is named on each page past its gap', async () => {
  const whole = gzipSync(lines(...upTo(900)));
  const { history } = holding({ 'audit.jsonl': lines(999), 'audit.jsonl.1.gz': whole.subarray(0, whole.length / 2) });
  const all = await readPage(history, {}, 1000);
  expect(all.calls.length).toBeGreaterThan(300);
  expect(secondsOf(all.calls)).toEqual([999, ...upTo(all.calls.length - 1).toReversed()]);
  for (const { warning } of [all, await readPage(history, {}, 5)]) {
    expect(warning).toContain('audit.jsonl.1.gz (unexpected end of file)');
  }
});

test.each([
  ['moved', lines(3), [3, 2, 1]],
  ['kept', lines(1, 2, 3), [3, 2, 1]],
])('reads a file that was only compressed, with its original %s', async (_, live, expected) => {
  const { history } = holding({ 'audit.jsonl': live, 'audit.jsonl.gz': gzipSync(lines(1, 2)) });
  expect(secondsOf(await collect(history))).toEqual(expected);
});

test('reads what a crash or an editor left, and skips what is no line', async () => {
  const { file, history } = holding({
    'audit.jsonl': `\uFEFF${lines(1, 2).replaceAll('\n', '\r\n')}\n${lines(90).slice(0, 60)}\nnull\n\0\0\0${lines(3)}`,
  });
  appendFileSync(file, lines(4).trimEnd());
  expect(secondsOf(await collect(history))).toEqual([4, 3, 2, 1]);
});

test('a line that is appended after half a line is not lost', async () => {
  const { history } = holding({ 'audit.jsonl': lines(1) + lines(90).slice(0, 60) });
  history.create();
  await history.append(line(2));
  expect(secondsOf(await collect(history))).toEqual([2, 1]);
});

test('a copy that cannot be read is named, and the rest is given', async () => {
  const { history } = holding({
    'audit.jsonl': lines(2),
    'audit.jsonl.1.gz': 'not gzip',
    'audit.jsonl.2.xz': '',
    'audit.jsonl.3': lines(1),
  });
  const { calls, warning } = await readPage(history, {}, 50);
  expect(secondsOf(calls)).toEqual([2, 1]);
  expect(warning).toMatch(/audit\.jsonl\.1\.gz \(incorrect header.*audit\.jsonl\.2\.xz \(only gzip/);
});

test('a search reads no further back than it needs', async () => {
  const many = Array.from({ length: 11_000 }, (_, second) => second);
  const { history } = holding({ 'audit.jsonl': lines(...many), 'audit.jsonl.1.gz': 'would be reported' });
  expect((await readPage(history, {}, 50)).warning).toBeUndefined();
  expect(await readPage(history, { since: at(10_999) }, 50)).toEqual({ calls: [expect.anything()] });
  expect((await readPage(history, { tool: 'Other' }, 50)).warning).toBeDefined();
});
