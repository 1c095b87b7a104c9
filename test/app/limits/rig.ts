import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/config/limits.ts';
import { removeFolder } from '../../helpers/live-folder.ts';
import { peakMiB } from '../../helpers/processes.ts';
import { IS_QUICK } from '../../helpers/quick.ts';
import { connect, startServer } from '../../helpers/server.ts';

export const KiB = 1024;
export const MiB = 1024 * KiB;

/** A quick run finds the edges of these limits at a smaller size. `npm test` sets none, and finds the defaults. */
export const SET_LIMITS = IS_QUICK
  ? { maxSessions: 50, maxKeptTotalBytes: 32 * MiB, maxBinaryBytes: MiB, maxScratchFiles: 1500, maxQueuedCommands: 8 }
  : {};
export const LIMITS = { ...DEFAULT_LIMITS, ...SET_LIMITS };

/** A process that needs a larger heap crashes. */
export const HEAP_CAP = { NODE_OPTIONS: '--max-old-space-size=128' };
/** For a test whose input is too small to strain a heap. With no cap, a quick run needs no process for it. */
export const LIGHT_LOAD = IS_QUICK ? {} : { env: HEAP_CAP };
const MAX_RESIDENT_MIB = 384;

/** The heap cap does not count buffers; this does. */
export function expectModestPeak(pid) {
  expect(peakMiB(pid)).toBeLessThan(MAX_RESIDENT_MIB);
}

/**
 * One capped server and client for a whole suite, with its memory checked after each test.
 * `spec` may be a function of the suite's folder, which holds the config and the folders `scratch` and `files`.
 */
export function sharedServer(spec) {
  const suite = {
    path: (...names) => join(suite.folder, ...names),
    async call(name, args = {}) {
      const { content, isError = false } = await suite.client.callTool({ name, arguments: args });
      return { content, isError, text: content.map(({ text }) => text).join('\n') };
    },
  };
  beforeAll(async () => {
    suite.folder = realpathSync(mkdtempSync(join(tmpdir(), 'sysgate-test-')));
    for (const name of ['scratch', 'files']) mkdirSync(suite.path(name));
    const own = typeof spec === 'function' ? spec(suite.folder) : spec;
    const config = suite.path('sysgate.yaml');
    writeFileSync(
      config,
      JSON.stringify({ spec: { tmpDir: 'scratch', stateDir: 'state', limits: SET_LIMITS, ...own } }),
    );
    suite.server = await startServer(config, { env: HEAP_CAP });
    suite.client = await connect('http-2025', suite.server);
  });
  afterEach(() => expectModestPeak(suite.server.pid));
  afterAll(async () => {
    await suite.client?.close();
    await suite.server?.stop();
    removeFolder(suite.folder);
  });
  return suite;
}

export const tool = (name, command, rest = {}) => ({ name, description: 'A test.', command, ...rest });

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** `attempt` gives `{ isError, text }`. It must pass at `limit`, and be refused one past it with `words`. */
export async function expectEdge(limit, attempt, words) {
  const { isError, text } = await attempt(limit);
  expect(isError, text.slice(0, 500)).toBe(false);
  expect(await attempt(limit + 1)).toMatchObject({ isError: true, text: expect.stringContaining(words) });
}
