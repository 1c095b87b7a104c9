import { expect, test } from 'vitest';
import { WorkerJob } from '../../../src/hosts/profile/job.ts';
import { rememberSecrets } from '../../../src/masking/known.ts';

const SECRET = 'of-another-profile';
const kept = (text) => ({ type: 'kept', base64: Buffer.from(text).toString('base64') });

/** The worker is faked: it sends `messages`, and then its connection ends. */
async function follow(messages) {
  rememberSecrets([SECRET]);
  const stored = [];
  const job = new WorkerJob({
    link: { lostMessage: 'Lost.', begin: async () => ({ next: async () => messages.shift() }) },
    request: { op: 'attach', id: 'a', keptBytes: 0 },
    keepOutput: () => ({ write: (chunk) => stored.push(chunk), close() {}, advice: () => '' }),
  });
  await job.result;
  return { stored: Buffer.concat(stored).toString(), latest: job.latest() };
}

test("a secret that a worker does not know is masked before it is stored, and the output's offsets hold", async () => {
  const done = { type: 'done', value: { result: { content: [] } } };
  const messages = [kept('a of-anoth'), { type: 'latest', text: SECRET }, kept('er-profile b of'), done];
  expect(await follow(messages)).toEqual({ stored: 'a [secret]********** b of', latest: '[secret]' });
});

test('half a secret is left for the next gateway to store', async () => {
  expect((await follow([kept('a of-anoth')])).stored).toBe('a ');
});
