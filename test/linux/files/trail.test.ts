import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { trailOf } from '../../../src/linux/files/own/trail.ts';
import { tempFolder } from '../../helpers/files.ts';

const DEEP = `${'a/'.repeat(1900)}z`;

test.each([
  ['a link', 'link/new', 'real/new', ['link']],
  ['a link, after a detour through missing folders', 'no/such/.././../link/new', 'real/new', ['link']],
  ["a link's name below a missing folder", 'no/link/new', 'no/link/new', []],
  ['a dangling link and back', 'dangling/../../link', 'real', ['dangling', 'link']],
  ['thousands of missing folders', `link/${DEEP}`, `real/${DEEP}`, ['link']],
])('a path is followed through %s', (_, path, end, links) => {
  const folder = realpathSync(tempFolder());
  const inFolder = (name) => join(folder, name);
  mkdirSync(inFolder('real'));
  symlinkSync('real', inFolder('link'));
  symlinkSync(inFolder('no/such'), inFolder('dangling'));
  expect(trailOf(`${folder}/${path}`)).toEqual({ end: inFolder(end), links: links.map(inFolder) });
});
