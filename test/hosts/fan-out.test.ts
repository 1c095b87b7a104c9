import { expect, test, vi } from 'vitest';
import { textResult } from '../../src/catalog/content.ts';
import { FanOut } from '../../src/hosts/fan-out.ts';
import { endedPart } from '../../src/hosts/part.ts';

/** A rollout over three hosts, each of which succeeds as soon as its turn comes. */
function rollout(mayGoOn) {
  const begun = [];
  const members = ['one', 'two', 'three'].map((name) => ({
    name,
    create(turn) {
      const end = { outcome: 'ok', result: textResult('done') };
      const result = turn.then(() => begun.push(name)).then(() => end);
      return { ...endedPart(end), result };
    },
  }));
  const job = new FanOut(members, {
    rollout: { batch: 1 },
    maxBytes: 2048,
    maxKeptBytes: 2048,
    connectMs: 0,
    keepOutput() {},
  });
  job.askBeforeEachBatch(mayGoOn);
  return { job, begun };
}

const outcomesOf = async (job) => (await job.result).hosts.map(({ outcome }) => outcome);

test('a rollout asks before each further batch, and ends at the first no', async () => {
  const { job, begun } = rollout(vi.fn().mockResolvedValueOnce(true).mockResolvedValue(false));
  expect(await outcomesOf(job)).toEqual(['ok', 'ok', 'skipped']);
  expect(begun).toEqual(['one', 'two']);
});

test('a rollout starts nothing while it waits for the answer, and can be stopped meanwhile', async () => {
  const neverAnswers = vi.fn(() => new Promise(() => {}));
  const { job, begun } = rollout(neverAnswers);
  await expect.poll(() => neverAnswers).toHaveBeenCalled();
  job.stop();
  expect(await outcomesOf(job)).toEqual(['ok', 'skipped', 'skipped']);
  expect(begun).toEqual(['one']);
});
