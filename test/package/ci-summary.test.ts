import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProgram } from '../helpers/cli.ts';
import { projectRoot, tempFolder } from '../helpers/files.ts';

const report = (status, ...tests) =>
  JSON.stringify({ testResults: [{ name: 'a', status, assertionResults: tests.map((each) => ({ status: each })) }] });

test.each([
  ['all is well', { 'lint.status': '0', 'test.status': '0', 'test.json': report('passed', 'passed') }, 1, 0],
  ['a test is skipped', { 'test.status': '0', 'test.json': report('passed', 'passed', 'skipped') }, 1, 1],
  ['a test fails', { 'test.status': '1', 'test.json': report('failed', 'failed') }, 0, 1],
  ['a test file does not load', { 'test.status': '1', 'test.json': report('failed') }, 0, 1],
  ['the linter fails', { 'lint.status': '1' }, 0, 1],
  ['no test runs', { 'test.status': '0' }, 0, 1],
])('the last line of a CI run when %s', async (_, files, passed, failed) => {
  const { code, stdout } = await runProgram(process.execPath, [join(projectRoot, '.ci/summary.js'), tempFolder(files)]);
  expect(stdout.trimEnd().split('\n').at(-1)).toBe(`${passed} passed, ${failed} failed`);
  expect(code).toBe(failed);
});
