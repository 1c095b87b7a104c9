import { expect, test } from 'vitest';
import { isAnswered, JOBS } from '../../bench/eval/jobs.js';

const questions = Object.entries(JOBS).filter(([, job]) => job.answer);

test.each(questions)('%s is not answered by repeating its question', (_, job) => {
  expect(isAnswered(job, { said: job.ask, results: [job.ask] })).toBe(false);
});

test('an answer counts only if it is final, was read from a result, and picks out what was asked for', () => {
  const results = ['9200 legacy-api\n9400 spooler'];
  const said = 'It is legacy-api.';
  expect(isAnswered(JOBS.port, { said, results })).toBe(true);
  expect(isAnswered(JOBS.port, { said, results, calls: [{ name: 'PortOwner' }] })).toBe(false);
  expect(isAnswered(JOBS.port, { said, results: [] })).toBe(false);
  expect(isAnswered(JOBS.port, { said: results[0], results })).toBe(false);
  expect(isAnswered(JOBS.port, undefined)).toBe(false);
});
