import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editText } from '../../../src/linux/files/edit.ts';
import { readPage } from '../../../src/linux/files/page.ts';
import { regularFile, withPlace } from '../../../src/linux/files/place.ts';
import { writeAtomically } from '../../../src/linux/files/write.ts';
import { tempFolder } from '../../helpers/files.ts';
import { samples } from '../../helpers/quick.ts';

const read = (roots, path) =>
  withPlace({ roots, path, action: 'read' }, async (place) => fs.readFileSync(regularFile(place).path, 'utf8'));

const write = (roots, path, before = () => {}) =>
  withPlace({ roots, path, action: 'write' }, (place) => {
    before();
    return writeAtomically(place, Buffer.from('new'));
  });

test('paths and links may lead into any root, under either of its names, and nowhere else', async () => {
  const top = tempFolder({ 'one/a': '1', 'two/b': '2', 'two-more/c': '3' });
  fs.symlinkSync('two', join(top, 'alias'));
  fs.symlinkSync(join(top, 'two/b'), join(top, 'one/link'));
  const roots = [join(top, 'one'), join(top, 'alias')];
  expect(await read(roots, 'a')).toBe('1');
  for (const path of ['link', join(top, 'two/b'), join(top, 'alias/b')]) expect(await read(roots, path)).toBe('2');
  await expect(read(roots, join(top, 'two-more/c'))).rejects.toThrow('it leads outside');
});

test.each([
  ['the folder', 'sub/a', 'sub', 'out'],
  ['the file', 'sub/a', 'sub/a', 'out/a'],
  ['a missing folder', 'fresh/a', 'fresh', 'out'],
])('a write stays inside when %s becomes a link after the check', async (_, path, swapped, target) => {
  const top = tempFolder({ 'root/sub/a': 'old', 'out/a': 'outside' });
  const swap = () => {
    if (fs.existsSync(join(top, 'root', swapped))) fs.renameSync(join(top, 'root', swapped), join(top, 'root/moved'));
    fs.symlinkSync(join(top, target), join(top, 'root', swapped));
  };
  const outcome = await write([join(top, 'root')], path, swap).catch((error) => error.message);
  expect(outcome).toBe(swapped === 'fresh' ? 'Cannot write "fresh/a": it is not a folder.' : undefined);
  expect(fs.readdirSync(join(top, 'out'))).toEqual(['a']);
  expect(fs.readFileSync(join(top, 'out/a'), 'utf8')).toBe('outside');
});

test('a write replaces the file in one step and keeps its mode and owner', async () => {
  const root = tempFolder({ a: 'old' });
  const file = join(root, 'a');
  if (process.getuid() === 0) fs.chownSync(file, 1234, 5678);
  fs.chmodSync(file, 0o660);
  const { uid, gid, mode } = fs.statSync(file);
  const reader = fs.openSync(file);
  await write([root], 'a');
  expect([fs.readFileSync(reader, 'utf8'), fs.readFileSync(file, 'utf8')]).toEqual(['old', 'new']);
  fs.closeSync(reader);
  expect(fs.statSync(file)).toMatchObject({ uid, gid, mode });
});

test('a write that fails leaves no draft behind', async () => {
  const root = tempFolder();
  await expect(write([root], 'a', () => fs.mkdirSync(join(root, 'a')))).rejects.toThrow('it is a folder');
  expect(fs.readdirSync(root)).toEqual(['a']);
});

test('an edit that another writer overtakes starts again, and gives up if that goes on', async () => {
  const root = tempFolder({ a: 'old' });
  const edit = (interruptions) =>
    editText({ roots: [root], path: 'a', requester: { signal: new AbortController().signal } }, (bytes, place) => {
      if (interruptions-- > 0) fs.appendFileSync(join(root, 'a'), ' theirs');
      return writeAtomically(place, Buffer.from(`${bytes} ours`), { ifUnchanged: true });
    });
  await edit(1);
  expect(fs.readFileSync(join(root, 'a'), 'utf8')).toBe('old theirs ours');
  await expect(edit(9)).rejects.toThrow('something else keeps changing it');
  expect(fs.readdirSync(root)).toEqual(['a']);
});

test('odd paths are refused with their cause, and no descriptor stays open', async () => {
  const root = tempFolder({ 'sub/a': '' });
  fs.symlinkSync('loop', join(root, 'loop'));
  execFileSync('mkfifo', [join(root, 'fifo')]);
  const causes = {
    loop: 'its links form a loop',
    fifo: 'it is not a regular file',
    'sub/a/b': '"a" is not a folder',
    'a\0b': 'NUL',
    [`new/${'x'.repeat(256)}`]: 'longer than 255 bytes',
    ['d/'.repeat(100)]: 'over 64 levels deep',
  };
  for (const [path, cause] of Object.entries(causes)) await expect(write([root], path)).rejects.toThrow(cause);
  expect(fs.readdirSync(root).sort()).toEqual(['fifo', 'loop', 'sub']);
  const targets = fs.readdirSync('/proc/self/fd').filter((fd) => fs.existsSync(`/proc/self/fd/${fd}`));
  expect(targets.filter((fd) => fs.readlinkSync(`/proc/self/fd/${fd}`).startsWith(root))).toEqual([]);
});

test('pages of any size join up to the whole, whatever the bytes', async () => {
  const file = join(tempFolder(), 'a');
  const text = fc.string({ unit: 'binary', maxLength: 30 }).map((value) => Buffer.from(value));
  const content = fc.oneof(text, fc.uint8Array({ maxLength: 30 }).map(Buffer.from));
  await fc.assert(
    fc.asyncProperty(content, fc.integer({ min: 1, max: 12 }), fc.boolean(), async (bytes, limit, growing) => {
      fs.writeFileSync(file, bytes);
      let joined = '';
      for (let offset = 0; offset < bytes.length; ) {
        const page = await readPage(file, offset, limit, { growing });
        expect(page.start).toBe(offset);
        expect(page.end).toBeGreaterThan(offset);
        joined += page.text;
        offset = page.end;
      }
      expect(joined).toBe(bytes.toString());
    }),
    { seed: 3, numRuns: samples(400) },
  );
});
