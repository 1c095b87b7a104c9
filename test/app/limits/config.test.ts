import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/config/limits.ts';
import { runCli } from '../../helpers/cli.ts';
import { configFile, projectRoot } from '../../helpers/files.ts';
import { expectEdge, HEAP_CAP, KiB, LIGHT_LOAD, MiB, times } from './rig.ts';

async function check(spec, files, options = { env: HEAP_CAP }) {
  const { code, stdout, stderr } = await runCli(['check', '--config', configFile(spec, files)], options);
  return { isError: code !== 0, text: stdout + stderr };
}

const checkSmall = (spec, files) => check(spec, files, LIGHT_LOAD);

const EMPTY = 'spec: {}\n';
const list = (count, item) => `[${times(count, () => item)}]`;

test('the docs give each key of spec.limits with its default', () => {
  const rows = readFileSync(join(projectRoot, 'docs/limits.md'), 'utf8').matchAll(
    /^\|[^|]+\| ([\d,]+)[^|]*\|[^|]+\| `limits\.(\w+)`/gm,
  );
  const documented = [...rows].map(([, value, key]) => [key, Number(value.replaceAll(',', ''))]);
  expect(documented.sort()).toEqual(Object.entries(DEFAULT_LIMITS).sort());
});

test('a file has 4 MiB', () => expectEdge(4 * MiB, (size) => check(`${EMPTY}#`.padEnd(size, 'x')), '4 MiB'));

test('a file has 64 levels', () =>
  expectEdge(
    64,
    (levels) => checkSmall(`${EMPTY}x-a: ${'['.repeat(levels - 1)}1${']'.repeat(levels - 1)}`),
    '64 levels',
  ));

test('aliases may write out to 500,000 values, here counted in thousands', () =>
  expectEdge(499, (count) => check(`${EMPTY}x-a: &a ${list(999, 1)}\nx-b: ${list(count - 1, '*a')}`), 'too large'));

test('aliases may write out to 32 MiB, here counted in 64 KiB', () =>
  expectEdge(511, (count) => check(`${EMPTY}x-a: &a ${'x'.repeat(64 * KiB)}\nx-b: ${list(count - 1, '*a')}`), 'large'));

test('a config includes 1,000 files', () => {
  const files = (count) => Object.fromEntries(times(count, (index) => [`d/${index}.yaml`, 'tools: []']));
  return expectEdge(1000, (count) => checkSmall({ include: ['d/*.yaml'] }, files(count)), 'more than 1000 files');
});

test("a token's file has 4,096 bytes", async () => {
  const spec = { auth: { tokens: [{ name: 'ci', tokenFile: 'token' }] } };
  expect((await checkSmall(spec, { token: 'x'.repeat(4096) })).text).toContain(' 0 warnings');
  expect((await checkSmall(spec, { token: 'x'.repeat(4097) })).text).toContain('at most 4096 bytes');
});
