import { setMaxListeners } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { NodeWorker } from '../../../src/process/node-worker.ts';
import { SLOW_PATTERN as pattern, textWithoutRepeats } from '../../helpers/patterns.ts';
import { openScratch } from './rig.ts';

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
  // The deadline comes only when this test moves the clock.
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const sent = vi.spyOn(NodeWorker.prototype, 'send');
  let hasEnded = false;
  const slow = [refused('ReplaceInFile', slowEdit), refused('SearchResources', { query: pattern })];
  const messages = Promise.all(slow).finally(() => {
    hasEnded = true;
  });
  const write = () => ok('CreateFile', { path: 'note', content: '' });
  while (sent.mock.calls.filter(([job]) => job.input.pattern === pattern).length < 2) await write();
  await write();
  expect(hasEnded).toBe(false);
  await vi.advanceTimersByTimeAsync(10_000);
  vi.useRealTimers();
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
