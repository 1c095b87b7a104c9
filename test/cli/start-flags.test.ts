import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { StartFlags } from '../../src/cli/start-flags.ts';

test("caches are read under Node's own default, which comes back for good after the start", async () => {
  const options = execFileSync(process.execPath, ['--v8-options'], { encoding: 'utf8' });
  const usual = /default: (--interrupt-budget=\d+)/.exec(options)?.[1];
  // A Node that lacks the flag must never be given it.
  let current = usual;
  const flags = new StartFlags((flag) => {
    current = flag;
  });
  const duringStart = current;
  expect(duringStart === usual).toBe(usual === undefined);

  expect(flags.aside(() => current)).toBe(usual);
  expect(current).toBe(duringStart);
  await expect.poll(() => current).toBe(usual);
  flags.aside(() => {});
  expect(current).toBe(usual);
});
