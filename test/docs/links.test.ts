import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { projectRoot, tempFolder } from '../helpers/files.ts';

const proseOf = (path) => readFileSync(path, 'utf8').replace(/^ *```[\s\S]*?^ *```/gm, '');

/** The anchors that GitHub gives a page's headings. A repeated heading gets a number. */
function anchorsOf(path) {
  const slugs = [...proseOf(path).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, at) => {
    const repeats = slugs.slice(0, at).filter((earlier) => earlier === slug).length;
    return repeats > 0 ? `${slug}-${repeats}` : slug;
  });
}

function relativeLinksOf(path) {
  const text = proseOf(path).replace(/`[^`\n]*`/g, '');
  return [...text.matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link).filter((link) => !/^[a-z]+:/.test(link));
}

function resolves(path, link) {
  const [file, anchor] = link.split('#').map(decodeURIComponent);
  const target = file ? resolve(dirname(path), file) : path;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

const brokenLinksOf = (path) => relativeLinksOf(path).filter((link) => !resolves(path, link));

const pages = globSync('**/*.md', { cwd: projectRoot, ignore: ['**/node_modules/**'] });

test.each(pages)('every relative link and anchor in %s resolves', (page) => {
  expect(brokenLinksOf(join(projectRoot, page))).toEqual([]);
});

test('the README links every page of the manual', () => {
  const linked = relativeLinksOf(join(projectRoot, 'README.md')).map((link) => link.split('#')[0]);
  expect(linked).toEqual(expect.arrayContaining(pages.filter((page) => page.startsWith('docs/'))));
});

test('a missing file or heading is found, and code is not read for links or headings', () => {
  const folder = tempFolder({
    'a.md': '# Top\n[`a`](b.md#its-name-1) [b](#top) [c](c.md) [d](b.md#comment) [e](#low) `[f](f.md)`\n',
    'b.md': "# It's `name`\n## It's name\n```sh\n# comment\n```\n",
  });
  expect(brokenLinksOf(join(folder, 'a.md'))).toEqual(['c.md', 'b.md#comment', '#low']);
});
