import { linkSync, mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { IS_QUICK } from '../../helpers/quick.ts';
import { expectEdge, LIMITS as limits, MiB, sharedServer, times } from './rig.ts';

const suite = sharedServer((folder) => ({
  auth: 'none',
  builtins: { files: { roots: [join(folder, 'files')] } },
  resources: [{ uri: 'test://files', directory: 'files' }],
}));
const { call, path } = suite;

// A folder inside the scratch space, which counts as one of its files.
beforeEach(() => {
  mkdirSync(path('scratch/d'));
  return () => rmSync(path('scratch/d'), { recursive: true });
});

const create = (name, content = '') => call('CreateFile', { path: `d/${name}`, content });

function sparseFile(file, size) {
  writeFileSync(file, '');
  truncateSync(file, size);
}

test('maxScratchBytes', () => {
  sparseFile(path('scratch/d/large'), limits.maxScratchBytes - 1);
  return expectEdge(limits.maxScratchBytes, (total) => create(total, 'x'), 'limits.maxScratchBytes');
});

test('maxScratchFiles', () => {
  writeFileSync(path('scratch/d/first'), '');
  times(limits.maxScratchFiles - 3, (index) => linkSync(path('scratch/d/first'), path(`scratch/d/f${index}`)));
  return expectEdge(limits.maxScratchFiles, create, 'limits.maxScratchFiles');
});

test('a name has 255 bytes', () => expectEdge(255, (size) => create('x'.repeat(size)), 'longer than 255 bytes'));

test('a path has 64 levels', () => expectEdge(64, (levels) => create(`${'a/'.repeat(levels - 2)}f`), '64 levels'));

test('a path has 4,096 characters', async () => {
  await create('f');
  const read = (length) => call('ReadFile', { path: `d${'/'.repeat(length - 2)}f` });
  await expectEdge(4096, read, 'at most 4096 characters');
});

test('a path leads through 40 links', async () => {
  await create('0');
  times(41, (index) => symlinkSync(`${index}`, path(`scratch/d/${index + 1}`)));
  await expectEdge(40, (links) => call('ReadFile', { path: `d/${links}` }), 'links');
});

test.each([
  ['ReplaceInFile', { path: 'd/f' }],
  ['file_edit', { file_path: 'f', operation: 'replace' }],
])('a pattern for %s has 10,000 characters', async (name, args) => {
  for (const file of ['scratch/d/f', 'files/f']) writeFileSync(path(file), 'x');
  const replace = (length) => call(name, { ...args, pattern: `[${'x'.repeat(length - 2)}]`, replacement: 'y' });
  await expectEdge(10_000, replace, 'at most 10000 characters');
});

function editWith(content, more = {}) {
  writeFileSync(path('files/text'), content);
  return call('file_edit', {
    file_path: path('files/text'),
    operation: 'replace',
    old_text: 'a',
    replacement: 'b',
    ...more,
  });
}

test('an edited file has 250,000 lines', () =>
  expectEdge(250_000, (lines) => editWith(`a\n${'x\n'.repeat(lines - 1)}`), '250000 lines'));

function replaceIn(content) {
  writeFileSync(path('scratch/d/f'), content);
  return call('ReplaceInFile', { path: 'd/f', pattern: 'a', replacement: 'b' });
}

test.each([
  // Saving and writing so large a file takes seconds.
  ['file_edit', (content) => editWith(content, { dry_run: IS_QUICK })],
  ['ReplaceInFile', replaceIn],
])('a file for %s has 16 MiB', (_, change) =>
  expectEdge(
    16 * MiB,
    (size) => change(Buffer.alloc(size, `${'x'.repeat(99)}\n`).fill('a', 0, 1)),
    'it is larger than the limit',
  ),
);

test('a line that is shown has 2,000 bytes', async () => {
  const line = 'ß'.repeat(1000);
  writeFileSync(path('files/text'), `${line}\n${line}x\n`);
  const { text } = await call('file_edit', { file_path: 'text', operation: 'view' });
  expect(text).toBe(`1\t${line}\n2\t${line}[... the line has 2001 bytes]`);
});

test('a resource has maxBinaryBytes', async () => {
  function read(size) {
    sparseFile(path('files/blob.png'), size);
    return suite.client.readResource({ uri: 'test://files/blob.png' });
  }
  const { contents } = await read(limits.maxBinaryBytes);
  expect(Buffer.byteLength(contents[0].blob, 'base64')).toBe(limits.maxBinaryBytes);
  await expect(read(limits.maxBinaryBytes + 1)).rejects.toThrow('limit');
});

test('a listing has 1,000 names', async () => {
  times(1000, (index) => writeFileSync(path(`scratch/d/${index}`), ''));
  expect((await call('ListDirectory', { path: 'd' })).text.split('\n')).toHaveLength(1000);
  await create('more');
  expect((await call('ListDirectory', { path: 'd' })).text).toContain('again with offset 1000');
});
