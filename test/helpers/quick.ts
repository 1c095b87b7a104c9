// `npm run test:quick` runs each test with fewer samples, lower limits and fewer processes than `npm test` does.
// A bound that counts samples shrinks with them.

import { connect, STDIO_KINDS, startServer } from './server.ts';
import { connectHere, serveHere } from './server-here.ts';

export const IS_QUICK = Boolean(process.env.SYSGATE_TEST_QUICK);

/** How many random cases or repeats a test tries: `count`, or a tenth of it in a quick run. */
export const samples = (count) => (IS_QUICK ? Math.ceil(count / 10) : count);

const fitsHere = ({ needsProcess, args = [], cwd, env = {} }) =>
  IS_QUICK && !needsProcess && !cwd && args.length === 0 && !env.NODE_OPTIONS;

/**
 * As `startServer`, for a test that needs only the server's `url`, `logs`, `stderr()` and `stop()`. A quick run serves
 * from the test's own process, unless `options` ask for something that only a new one can have.
 */
export const startAnyServer = (configPath, options = {}) =>
  fitsHere(options) ? serveHere(configPath, options) : startServer(configPath, options);

/** As `connect`, for a test that does not need the process of a stdio server. */
export function connectAny(kind, target, { needsProcess = false, ...options } = {}) {
  const isHere = STDIO_KINDS.includes(kind) && fitsHere({ needsProcess, ...options });
  return isHere ? connectHere(kind, target, options) : connect(kind, target, options);
}
