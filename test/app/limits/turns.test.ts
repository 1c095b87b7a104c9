// In this process, since no call through a server can hold its turn for as long as a test needs.
import { expect, test } from 'vitest';
import { inTurn } from '../../../src/linux/files/turns.ts';
import { callContext } from '../../helpers/gateway.ts';
import { times } from './rig.ts';

test('1,000 changes wait their turn, one more is refused, and another queue is not held up', async () => {
  const change = (key, job) => inTurn(key, callContext(), job);
  let release;
  const holder = change('a', () => new Promise((resolve) => (release = resolve)));
  const done = [];
  const waiting = Promise.all(times(1000, (index) => change('a', async () => done.push(index))));
  const extra = change('a', async () => 'done').catch((error) => error.message);
  expect(await change('b', async () => done.length)).toBe(0);
  release();
  await Promise.all([holder, waiting]);
  expect(done).toEqual(times(1000, Number));
  expect(await extra).toContain('Too many changes to files are waiting');
});
