import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';

const root = import.meta.dirname;
const ALL = ['test/**/*.test.ts'];

const hasRig = (file) => /\.(rig|heavy)\.test\.ts$/.test(file);
/** Mocks, fake timers and a changed environment can stay behind in the modules that have seen them. */
const changesItsProcess = (file) => /\bvi\b|process\.chdir/.test(readFileSync(join(root, file), 'utf8'));
const isolated = globSync(ALL, { cwd: root }).filter((file) => hasRig(file) || changesItsProcess(file));

const common = {
  setupFiles: ['test/helpers/pattern-worker.ts'],
  // Keeps each transformed source file from one run to the next.
  experimental: { fsModuleCache: true },
  // Limits for a hang, not measures of speed.
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000, interval: 25 } },
};

export default defineConfig({
  test: {
    globalSetup: ['test/helpers/build.ts'],
    // Most tests wait on other processes, so they overlap well even on two cores.
    maxWorkers: 3,
    experimental: common.experimental,
    projects: [
      { test: { ...common, name: 'isolated', include: isolated } },
      // Importing src/ costs more than most files' tests do, so these files take turns in the same processes.
      { test: { ...common, name: 'shared', include: ALL, exclude: isolated, isolate: false } },
    ],
  },
});
