import { setMaxListeners } from 'node:events';
import { expect, test } from 'vitest';
import { SLOW_PATTERN as pattern, textWithoutRepeats } from '../helpers/patterns.ts';
import { openScratch } from './scratch-rig.ts';

const text = textWithoutRepeats(4_000_000);
const open = () =>
  openScratch(
    { 'scratch/big': text, 'scratch/small': 'a' },
    { resources: [{ uri: 'test://big', directory: 'scratch' }] },
  );
const slowEdit = { path: 'big', pattern, replacement: '' };
const quickEdit = { path: 'small', pattern: 'a', replacement: 'a' };

test('costly patterns are stopped at the deadline, and other calls are answered meanwhile', async () => {
  const { ok, refused } = await open();
  let [ended, answered] = [false, 0];
  const slow = [refused('ReplaceInFile', slowEdit), refused('SearchResources', { query: pattern })];
  const messages = Promise.all(slow).finally(() => {
    ended = true;
  });
  for (; answered < 200 && !ended; answered++) await ok('CreateFile', { path: 'note', content: '' });
  expect(answered).toBe(200);
  for (const message of await messages) expect(message).toContain('The pattern was stopped');
  await ok('ReplaceInFile', quickEdit);
});

test('only so many patterns wait, and cancelling frees their workers', async () => {
  const { call, ok } = await open();
  const cancel = new AbortController();
  setMaxListeners(20, cancel.signal);
  const calls = Array.from({ length: 19 }, () =>
    call('SearchResources', { query: pattern }, { signal: cancel.signal }),
  );
  expect((await Promise.race(calls)).text).toContain('Too many pattern searches are waiting');
  cancel.abort();
  expect((await Promise.all(calls)).filter(({ text }) => text === 'The call was cancelled.')).toHaveLength(18);
  await ok('ReplaceInFile', quickEdit);
});
