import { spawnSync } from 'node:child_process';
import { describe } from 'vitest';

export const hasProgram = (name) => spawnSync('bash', ['-c', 'command -v -- "$1"', '-', name]).status === 0;

/**
 * A suite that needs something from the machine. `needs` maps each need, worded for the reader, to whether it is met.
 * An unmet need skips the suite and says so; in CI it fails.
 */
export function describeNeeding(name, needs, body) {
  const missing = Object.keys(needs).filter((need) => !needs[need]);
  // Toolkits time double clicks and focus by the clock, which a stalled CI machine upsets. The log shows each retry.
  const retry = process.env.CI && (needs.Xvfb || needs.sway) ? 1 : 0;
  if (missing.length === 0) return describe(name, { retry }, body);
  const notice = `Skipped "${name}": it needs ${missing.join(', ')}.`;
  if (process.env.CI) throw new Error(`${notice} In CI a skip is a failure.`);
  process.stderr.write(`${notice}\n`);
  return describe.skip(name, body);
}
