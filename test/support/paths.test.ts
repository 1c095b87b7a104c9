import { expect, test } from 'vitest';
import { ancestry } from '../../src/support/paths.ts';

test('an ancestry goes from the path to the root', () => {
  expect(ancestry('/srv/site/index.html')).toEqual(['/srv/site/index.html', '/srv/site', '/srv', '/']);
  expect(ancestry('/')).toEqual(['/']);
  expect(ancestry('site/index.html')).toEqual(['site/index.html', 'site', '.']);
});

test('a path of any depth has an ancestry', () => {
  const way = ancestry('/a'.repeat(50_000));
  expect(way.length).toBe(50_001);
  expect(way.slice(-2)).toEqual(['/a', '/']);
});
