import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { samples } from '../../helpers/quick.ts';
import { openScratch } from './rig.ts';

const BINARY = Buffer.from([0x63, 0x61, 0x66, 0xe9, 0x00, 0xff]);
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

test('files and folders are created, listed, read and removed', async () => {
  const { ok, refused, root } = await openScratch();
  await ok('CreateFile', { path: 'a/b/c.txt', content: 'Spaß 🙂\n' });
  await ok('CreateFile', { path: 'a/empty', content: '' });
  await times(2, () => ok('CreateDirectory', { path: 'a/d/e' }));
  expect(await ok('ListDirectory', { path: 'a' })).toBe('b/\nd/\nempty');
  for (const args of [{}, { path: '' }, { path: root }]) expect(await ok('ListDirectory', args)).toBe('a/');
  expect(await ok('ReadFile', { path: 'a/d/../b/c.txt' })).toBe('Spaß 🙂\n');
  expect(await ok('ReadFile', { path: 'a/empty' })).toBe('');
  expect(await refused('RemoveDirectory', { path: 'a/b' })).toContain('it is not empty');
  expect(await refused('RemoveDirectory', { path: 'a/empty' })).toContain('Use DeleteFile');
  expect(await refused('RemoveDirectory', { path: 'a/..' })).toContain('the scratch space itself');
  expect(await refused('DeleteFile', { path: 'a/b' })).toContain('Use RemoveDirectory');
  expect(await refused('CreateFile', { path: 'x/', content: '' })).toContain('it names a folder');
  await ok('DeleteFile', { path: 'a/b/c.txt' });
  await ok('RemoveDirectory', { path: 'a/b' });
  expect(await refused('ReadFile', { path: 'a/b/c.txt' })).toBe('Cannot read "a/b/c.txt": it does not exist.');
});

test('a long file and a long listing can be read in full', async () => {
  const content = 'aß漢🙂\n'.repeat(20_000);
  const { ok, root } = await openScratch({ 'scratch/long': content });
  let joined = '';
  for (let offset = '0'; offset; ) {
    const page = await ok('ReadFile', { path: 'long', offset });
    expect(Buffer.byteLength(page)).toBeLessThanOrEqual(65_536);
    joined += page.slice(0, page.lastIndexOf('\n'));
    offset = /again with offset (\d+)\.]$/.exec(page)?.[1];
  }
  expect(joined).toBe(content);
  for (let index = 1000; index < 2000; index++) fs.writeFileSync(join(root, `${index}`), '');
  expect(await ok('ListDirectory', {})).toMatch(/\n1999\n\[1 more: call ListDirectory again with offset 1000\.]$/);
  expect(await ok('ListDirectory', { offset: 1000 })).toBe('long');
});

describe('confinement', () => {
  test('a link is deleted, not its target, and a FIFO hangs nothing', async () => {
    const { ok, refused, root } = await openScratch({ 'scratch/a': 'kept' });
    fs.symlinkSync('a', join(root, 'link'));
    execFileSync('mkfifo', [join(root, 'fifo')]);
    expect(await ok('ReadFile', { path: 'link' })).toBe('kept');
    const calls = { ReadFile: {}, CreateFile: { content: 'x' }, ReplaceInFile: { pattern: 'a', replacement: 'b' } };
    for (const [tool, args] of Object.entries(calls)) {
      expect(await refused(tool, { path: 'fifo', ...args })).toContain('it is not a regular file');
    }
    expect(await refused('ListDirectory', { path: 'fifo' })).toContain('it is not a folder');
    for (const path of ['link', 'fifo']) await ok('DeleteFile', { path });
    expect(fs.readdirSync(root)).toEqual(['a']);
  });

  test('no call on any path, among any links, reads or changes anything outside', async () => {
    const outside = { 'jail/scratch-out/a': 'SECRET', 'jail/scratch-out/SECRET': '', 'jail/a': 'SECRET' };
    const resources = [{ uri: 'test://tree/a', content: 'copy' }];
    const { call, top } = await openScratch(outside, { tmpDir: 'jail/scratch', resources });
    const [jail, root] = [join(top, 'jail'), join(top, 'jail/scratch')];
    const snapshot = () =>
      execFileSync('find', [jail, '-path', root, '-prune', '-o', '-printf', '%p %i %s %C@\n'], { encoding: 'utf8' });
    const names = fc.array(fc.constantFrom('..', '.', '', 'a', 'd', 'l1', 'l2', 'new', 'scratch-out'), {
      minLength: 1,
      maxLength: 3,
    });
    const path = fc
      .tuple(fc.constantFrom('./', './', '../', 'l1/', 'd/l2/', `${jail}/`, `${root}/`), names)
      .map(([start, rest]) => start + rest.join('/'));
    const target = fc.oneof(path, fc.constantFrom('..', '../a', '../new', '../scratch-out', `${jail}/scratch-out`));
    const calls = (path) => [
      ['ReadFile', { path }],
      ['ListDirectory', { path }],
      ['ReplaceInFile', { path, pattern: '.', replacement: 'x' }],
      ['DeleteFile', { path }],
      ['RemoveDirectory', { path }],
      ['CreateFile', { path, content: 'x' }],
      ['CreateDirectory', { path }],
      ['CopyResourceToFile', { path, resourceURI: 'test://tree/a' }],
      ['CopyResourceTree', { destinationPath: path, resourcePrefix: 'test://tree' }],
    ];
    const before = snapshot();
    const seen = { allowed: 0, stopped: 0 };
    await fc.assert(
      fc.asyncProperty(
        target,
        target,
        fc.oneof(path, fc.constantFrom('l1', 'd/l2')),
        fc.nat(8),
        async (l1, l2, tried, first) => {
          for (const name of fs.readdirSync(root)) fs.rmSync(join(root, name), { recursive: true });
          fs.mkdirSync(join(root, 'd'));
          fs.writeFileSync(join(root, 'a'), 'inside');
          fs.symlinkSync(l1, join(root, 'l1'));
          fs.symlinkSync(l2, join(root, 'd/l2'));
          for (const [tool, args] of [...calls(tried).slice(first), ...calls(tried).slice(0, first)]) {
            const { text, isError } = await call(tool, args);
            expect(text).not.toMatch(/SECRET|unexpectedly|\/proc\//);
            if (!isError) seen.allowed++;
            if (text.includes('leads outside')) seen.stopped++;
          }
          expect(snapshot()).toBe(before);
        },
      ),
      { seed: 5, numRuns: samples(150) },
    );
    expect(Math.min(seen.allowed, seen.stopped)).toBeGreaterThan(samples(50));
  }, 180_000);
});

describe('the quota', () => {
  test('holds against concurrent calls, and counts what others wrote', async () => {
    const limits = { maxScratchBytes: 1000 };
    const { call, ok, refused } = await openScratch({ 'scratch/x/y/theirs': 'x'.repeat(500) }, { limits });
    const results = await times(20, (index) => call('CreateFile', { path: `f${index}`, content: 'x'.repeat(100) }));
    expect(results.filter(({ isError }) => !isError)).toHaveLength(5);
    const edit = { path: 'x/y/theirs', pattern: 'x' };
    expect(await refused('ReplaceInFile', { ...edit, replacement: 'xx' })).toContain('limits.maxScratchBytes');
    await ok('ReplaceInFile', { ...edit, replacement: '' });
    await ok('CreateFile', { path: 'x/y/theirs', content: 'y'.repeat(500) });
  });

  test('counts folders, and a refused call creates none', async () => {
    const { call, refused, root } = await openScratch({}, { limits: { maxScratchFiles: 3 } });
    expect(await refused('CreateFile', { path: 'a/b/c/d', content: '' })).toContain('limits.maxScratchFiles');
    expect(fs.readdirSync(root)).toEqual([]);
    await times(10, (index) => call('CreateDirectory', { path: `d${index}` }));
    expect(fs.readdirSync(root)).toHaveLength(3);
  });

  test('counts files whose names are not UTF-8', async () => {
    const { refused, root } = await openScratch({}, { limits: { maxScratchBytes: 1000 } });
    fs.writeFileSync(Buffer.from(`${root}/caf\xe9`, 'latin1'), 'x'.repeat(1000));
    expect(await refused('CreateFile', { path: 'a', content: 'x' })).toContain('limits.maxScratchBytes');
  });
});

test('a write over a file says that it replaced one', async () => {
  const { ok } = await openScratch({}, { resources: [{ uri: 'test://docs/a', content: 'text' }] });
  expect(await ok('CreateFile', { path: 'a', content: 'one' })).toMatch(/^File created/);
  expect(await ok('CreateFile', { path: 'a', content: '' })).toMatch(/^Replaced the existing file of 3 /);
  expect(await ok('CopyResourceToFile', { resourceURI: 'test://docs/a', path: 'a' })).toMatch(/^Replaced/);
  const tree = { resourcePrefix: 'test://docs', destinationPath: '.' };
  expect(await ok('CopyResourceTree', tree)).toContain('replaced 1 existing file');
});

describe('ReplaceInFile', () => {
  test.each([
    ['a a', 'a', 'b', false, 'b a'],
    ['a a', 'a', 'b', true, 'b b'],
    ['port=1\nhost=a\n', 'port=.*', 'port=2', false, 'port=2\nhost=a\n'],
    ['port=1\r\nhost=a\r\n', 'port=.*', 'port=2\nx', false, 'port=2\r\nx\r\nhost=a\r\n'],
    ['a\r\nb\r\n', '\\r', '', true, 'a\nb\n'],
    ['<a\nb>', '(?s)<(.*)>', '${1}x$1x', false, 'a\nbxa\nbx'],
    ['k=v', '(?P<key>k)=(x)?', '${key}$2 $$1 $HOME $& \\1 ', false, 'k $1 $HOME $& \\1 v'],
    ['aaa', '^a', 'b', true, 'baa'],
    ['abc', '.*', 'x', true, 'x'],
    ['🙂ß', 'x*', '-', true, '-🙂-ß-'],
    ['\uFEFFa\r\n', 'a', 'b', false, '\uFEFFb\r\n'],
  ])('in %j, %s becomes %j (all: %s)', async (content, pattern, replacement, replaceAll, expected) => {
    const { ok, root } = await openScratch({ 'scratch/f': content });
    await ok('ReplaceInFile', { path: 'f', pattern, replacement, replaceAll });
    expect(fs.readFileSync(join(root, 'f'), 'utf8')).toBe(expected);
  });

  test('refuses what it cannot do, and leaves the file as it was', async () => {
    const content = 'a'.repeat(100_000);
    const { ok, refused, root } = await openScratch({ 'scratch/f': content, 'scratch/binary': BINARY });
    const replace = (pattern, replacement, path = 'f') =>
      refused('ReplaceInFile', { path, pattern, replacement, replaceAll: true });
    expect(await replace('b', '')).toContain('the pattern was not found');
    expect(await replace('(', '')).toContain('Not a valid regular expression');
    expect(await replace('a', '$5')).toContain('no such group');
    expect(await replace('a', 'x'.repeat(100_000))).toContain('larger than the limit of 16 MiB');
    expect(await replace('a+', '$0'.repeat(100_000))).toContain('larger than the limit of 16 MiB');
    expect(await replace('c', 'x', 'binary')).toContain('it is not UTF-8');
    expect(await ok('ReadFile', { path: 'binary' })).toContain('Bytes that are not UTF-8');
    expect(fs.readFileSync(join(root, 'f'), 'utf8')).toBe(content);
    expect(fs.readFileSync(join(root, 'binary'))).toEqual(BINARY);
  });

  test('concurrent edits of one file, by any name, lose nothing', async () => {
    const count = samples(60);
    const { ok, root } = await openScratch({ 'scratch/f': 'x'.repeat(count) });
    fs.symlinkSync('f', join(root, 'link'));
    await times(count, (index) =>
      ok('ReplaceInFile', { path: index % 2 ? 'f' : 'link', pattern: 'x', replacement: 'y' }),
    );
    expect(await ok('ReadFile', { path: 'f' })).toBe('y'.repeat(count));
    expect(fs.readdirSync(root).sort()).toEqual(['f', 'link']);
  });
});

describe('copying resources', () => {
  const files = { 'docs/a b.txt': 'text\n', 'docs/sub/data.bin': BINARY };
  const resources = [
    { uri: 'test://docs', directory: 'docs' },
    { uri: 'test://docs-more', content: 'more' },
    { uri: 'test://odd/%2e%2e/x', content: 'odd' },
  ];

  test('keeps bytes and names, and takes only what is below the prefix', async () => {
    const { ok, refused, root } = await openScratch(files, { resources });
    await ok('CopyResourceToFile', { resourceURI: 'test://docs/sub/data.bin', path: 'one' });
    expect(fs.readFileSync(join(root, 'one'))).toEqual(BINARY);
    const tree = (resourcePrefix) => ({ resourcePrefix, destinationPath: 'to' });
    expect(await ok('CopyResourceTree', tree('test://docs'))).toBe('Successfully copied 2 resources to to.');
    expect(fs.readFileSync(join(root, 'to/a b.txt'), 'utf8')).toBe('text\n');
    expect(fs.readFileSync(join(root, 'to/sub/data.bin'))).toEqual(BINARY);
    expect(await refused('CopyResourceTree', tree('test://doc'))).toContain('There are no resources at or below');
    expect(await refused('CopyResourceTree', tree('test://odd'))).toContain('has ".." in it');
  });

  test('stops at the quota and says how far it got', async () => {
    const { refused } = await openScratch(files, { resources, limits: { maxScratchFiles: 2 } });
    expect(await refused('CopyResourceTree', { resourcePrefix: 'test://docs/', destinationPath: 'to' })).toMatch(
      /maxScratchFiles.*\n1 of 2 resources were copied\.$/,
    );
  });
});
