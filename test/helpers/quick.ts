// `npm run test:quick` runs each test with fewer samples, lower limits and fewer processes than `npm test` does.
// A bound that counts samples shrinks with them.

import { connect, STDIO_KINDS, startServer } from './server.ts';
import { connectHere, serveHere } from './server-here.ts';

export const IS_QUICK = Boolean(process.env.SYSGATE_TEST_QUICK);

/** How many random cases or repeats a test tries: `count`, or a tenth of it in a quick run. */
export const samples = (count) => (IS_QUICK ? Math.ceil(count / 10) : count);

/**
 * As `startServer`, for a test that needs only the server's `url`, `logs`, `stderr()` and `stop()`. A quick run serves
 * from the test's own process, unless `options` ask for something that only a new one can have.
 */
export function startAnyServer(configPath, options = {}) {
  const { args = [], env = {}, cwd, needsProcess } = options;
  const fitsHere = !needsProcess && !cwd && args.length === 0 && Object.keys(env).length === 0;
  return IS_QUICK && fitsHere ? serveHere(configPath, options) : startServer(configPath, options);
}

/** As `connect`, for a test that does not need the process of a stdio server. */
export function connectAny(kind, target, { needsProcess = false, ...options } = {}) {
  const fitsHere = STDIO_KINDS.includes(kind) && !needsProcess && !options.args && !options.env;
  return IS_QUICK && fitsHere ? connectHere(kind, target, options) : connect(kind, target, options);
}
