import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';
import { bundledModules } from './scripts/bundled-modules.js';
import { WaitersFirst } from './test/helpers/waiters-first.ts';

const root = import.meta.dirname;
const IS_QUICK = Boolean(process.env.SYSGATE_TEST_QUICK);
const ALL = ['test/**/*.test.ts'];
const WITH_RIG = ['test/**/*.{rig,heavy}.test.ts'];

const filesWith = (pattern) =>
  globSync(ALL, { cwd: root, ignore: WITH_RIG }).filter((file) => pattern.test(readFileSync(join(root, file), 'utf8')));

// A mocked module, or a time that a faked `performance` gave, can stay behind in the modules that have seen it.
const mocking = filesWith(/\bvi\.mock\b|toFake: \['performance/);

const common = {
  setupFiles: ['test/helpers/pattern-worker.ts', 'test/helpers/known-secrets.ts'],
  tags: [{ name: 'rig', description: 'Needs root, a namespace or a system package. Set by describeNeeding.' }],
  // Keeps each transformed source file from one run to the next.
  experimental: { fsModuleCache: true },
  // Limits for a hang, not measures of speed.
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000, interval: 50 } },
};

/** Fewer collections and, on Node 20, less optimizing of code that runs only for a few tests. */
const V8_FLAGS = [
  ...['--min-semi-space-size=32', '--max-semi-space-size=32', '--initial-old-space-size=512'],
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=600000'] : []),
];

const withoutRig = {
  ...common,
  // These tests stay on loopback, and reading a bundle of certificates is a fifth of each start of sysgate.
  env: { NODE_EXTRA_CA_CERTS: '' },
  execArgv: V8_FLAGS,
  restoreMocks: true,
  unstubEnvs: true,
};

const fromSource = (test) => ({ test });
const compiled = (test) => ({
  plugins: [bundledModules],
  test: { ...test, setupFiles: ['test/helpers/built-folder.ts', 'test/helpers/known-secrets.ts'] },
});
const unmocked = IS_QUICK ? compiled : fromSource;

export default defineConfig({
  test: {
    globalSetup: ['test/helpers/build.ts'],
    // Most tests wait on other processes, so they overlap well even on two cores.
    maxWorkers: 3,
    ...(IS_QUICK && { sequence: { sequencer: WaitersFirst } }),
    experimental: common.experimental,
    projects: [
      fromSource({ ...common, name: 'with a rig', include: WITH_RIG }),
      fromSource({ ...withoutRig, name: 'mocking', include: mocking }),
      // Importing src/ costs more than most files' tests do, so these files take turns in the same processes.
      unmocked({
        ...withoutRig,
        name: 'shared',
        include: ALL,
        exclude: [...WITH_RIG, ...mocking],
        isolate: false,
      }),
    ],
  },
});
