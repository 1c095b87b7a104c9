import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Limiter } from '../../../src/support/limiter.ts';

/** Each job is named after its caller's letter, and runs until `finish(name)`. */
function jobsIn(limiter) {
  const [running, refused] = [new Map(), []];
  return {
    refused,
    running: () => [...running.keys()],
    async start(...names) {
      for (const name of names) {
        const job = () => new Promise((resolve) => running.set(name, resolve));
        limiter.run(new AbortController().signal, job, name[0]).catch(() => refused.push(name));
      }
      await nextTurn();
    },
    async finish(name) {
      running.get(name)();
      running.delete(name);
      await nextTurn();
    },
  };
}

test('a newcomer takes the last place of a caller who fills the queue, and gets the next turn', async () => {
  const { start, finish, running, refused } = jobsIn(new Limiter(2, 3, 'busy'));
  await start('a1', 'a2', 'a3', 'a4', 'a5', 'a6', 'b1', 'b2');
  expect(refused.sort()).toEqual(['a5', 'a6', 'b2']);
  await finish('a1');
  expect(running()).toEqual(['a2', 'b1']);
});

test('a turn is lent only past a caller who takes several, and at most as many again as the limit', async () => {
  const { start, finish, running } = jobsIn(new Limiter(2, 9, 'busy', { lendsTurns: true }));
  await start('a1', 'b1', 'c1');
  expect(running()).toEqual(['a1', 'b1']);
  for (const name of ['a1', 'b1', 'c1']) await finish(name);
  await start('a2', 'a3', 'a4', 'b2', 'b3', 'c2', 'd1');
  expect(running()).toEqual(['a2', 'a3', 'b2', 'c2']);
  await finish('b2');
  await finish('c2');
  expect(running()).not.toContain('a4');
});
