import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';

const root = import.meta.dirname;
const ALL = ['test/**/*.test.ts'];
const WITH_RIG = ['test/**/*.{rig,heavy}.test.ts'];

/** Mocks, fake timers and a changed environment can stay behind in the modules that have seen them. */
const CHANGES_ITS_PROCESS = /\bvi\.(mock|spyOn|useFakeTimers|setSystemTime|stubEnv)\b|process\.chdir/;
const changesItsProcess = (file) => CHANGES_ITS_PROCESS.test(readFileSync(join(root, file), 'utf8'));
const isolated = globSync(ALL, { cwd: root, ignore: WITH_RIG }).filter(changesItsProcess);

const common = {
  setupFiles: ['test/helpers/pattern-worker.ts', 'test/helpers/known-secrets.ts'],
  // Keeps each transformed source file from one run to the next.
  experimental: { fsModuleCache: true },
  // Limits for a hang, not measures of speed.
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000, interval: 25 } },
};

/** These tests stay on loopback, and reading a bundle of certificates is a fifth of each start of sysgate. */
const withoutRig = { ...common, env: { NODE_EXTRA_CA_CERTS: '' } };

export default defineConfig({
  test: {
    globalSetup: ['test/helpers/build.ts'],
    // Most tests wait on other processes, so they overlap well even on two cores.
    maxWorkers: 3,
    experimental: common.experimental,
    projects: [
      { test: { ...common, name: 'with a rig', include: WITH_RIG } },
      { test: { ...withoutRig, name: 'isolated', include: isolated } },
      // Importing src/ costs more than most files' tests do, so these files take turns in the same processes.
      { test: { ...withoutRig, name: 'shared', include: ALL, exclude: [...WITH_RIG, ...isolated], isolate: false } },
    ],
  },
});
