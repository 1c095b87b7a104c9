import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';
import { templateModule, textOf } from './scripts/console-assets.js';

const root = import.meta.dirname;
const ALL = ['test/**/*.test.ts'];
const WITH_RIG = ['test/**/*.{rig,heavy}.test.ts'];

/** Mocked modules and fake timers, but for a mere date, can stay behind in the modules that have seen them. */
const CHANGES_ITS_PROCESS = /\bvi\.mock\b|toFake: \['(?!Date)/;
const changesItsProcess = (file) => CHANGES_ITS_PROCESS.test(readFileSync(join(root, file), 'utf8'));
const isolated = globSync(ALL, { cwd: root, ignore: WITH_RIG }).filter(changesItsProcess);

const common = {
  setupFiles: ['test/helpers/pattern-worker.ts', 'test/helpers/known-secrets.ts'],
  tags: [{ name: 'rig', description: 'Needs root, a namespace or a system package. Set by describeNeeding.' }],
  // Keeps each transformed source file from one run to the next.
  experimental: { fsModuleCache: true },
  // Limits for a hang, not measures of speed.
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000, interval: 25 } },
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

/** As the build does, for a server that runs in a test's own process. */
const consoleAssets = {
  name: 'console-assets',
  enforce: 'pre',
  // The cache of modules would not notice a change in the other files that these are made from.
  configureVitest({ experimental_defineCacheKeyGenerator: defineKey }) {
    defineKey(({ id }) => (/\.hbs$|\?asset$/.test(id) ? false : undefined));
  },
  async load(id) {
    if (id.endsWith('.hbs')) return templateModule(id);
    if (id.endsWith('?asset')) return `export default ${JSON.stringify(await textOf(id.replace('?asset', '')))}`;
    return undefined;
  },
};

const project = (test) => ({ plugins: [consoleAssets], test });

export default defineConfig({
  test: {
    globalSetup: ['test/helpers/build.ts'],
    // Most tests wait on other processes, so they overlap well even on two cores.
    maxWorkers: 3,
    experimental: common.experimental,
    projects: [
      project({ ...common, name: 'with a rig', include: WITH_RIG }),
      project({ ...withoutRig, name: 'isolated', include: isolated }),
      // Importing src/ costs more than most files' tests do, so these files take turns in the same processes.
      project({ ...withoutRig, name: 'shared', include: ALL, exclude: [...WITH_RIG, ...isolated], isolate: false }),
    ],
  },
});
