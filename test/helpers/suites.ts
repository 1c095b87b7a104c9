import { describe } from 'vitest';
import { findProgram } from '../../src/process/environment.ts';

export const hasProgram = (name) => findProgram(name, process.env.PATH) !== undefined;

/**
 * A suite that needs something from the machine. `needs` maps each need, worded for the reader, to whether it is met.
 * A quick run leaves it out. An unmet need skips the suite and says so; in CI it fails.
 */
export function describeNeeding(name, needs, body) {
  const missing = Object.keys(needs).filter((need) => !needs[need]);
  // Toolkits time double clicks and focus by the clock, which a stalled CI machine upsets. The log shows each retry.
  const retry = process.env.CI && (needs.Xvfb || needs.sway) ? 1 : 0;
  if (missing.length === 0) return describe(name, { retry, tags: ['rig'] }, body);
  const notice = `Skipped "${name}": it needs ${missing.join(', ')}.`;
  if (process.env.CI) throw new Error(`${notice} In CI a skip is a failure.`);
  process.stderr.write(`${notice}\n`);
  return describe.skip(name, body);
}
