import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { configFile, tempFolder } from '../helpers/files.ts';

/** Runs `script` after Triage's own files. */
function withTriage(script, options) {
  const { tools } = loadConfig({ config: configFile({ packs: ['troubleshoot'] }) }, {}).config;
  const functions = tools.find(({ name }) => name === 'Triage').command.replace(/triage$/, '');
  return execFileSync('bash', ['-o', 'pipefail', '-c', functions + script], { encoding: 'utf8', ...options });
}

const report = (lines) => withTriage('report', { input: lines.map((line) => `${line}\n`).join('') });

test('the report is the same whichever check ends first', () => {
  // The first check waits for the last, which also shows that they run side by side.
  const standIns = `
    check_units() { read -r <order; warning 'A unit.'; unseen 'timers'; }
    check_upkeep() { warning 'An update.'; unseen 'cron'; echo >order; }
    for name in disks load open_files certificates network error_logs; do eval "check_$name() { :; }"; done
    mkfifo order`;
  expect(withTriage(`${standIns}\ntriage`, { cwd: tempFolder() })).toBe(
    'WARNING: A unit.\nWARNING: An update.\nCould not see: timers; cron.\n',
  );
});

test('findings come worst first, and keep their order within a rank', () => {
  expect(report(['2\tZ is slow.\t', '1\tM has failed.\tLook', '2\tA is slow.\t'])).toBe(
    'CRITICAL: M has failed.\n  Next: Look\nWARNING: Z is slow.\nWARNING: A is slow.\n',
  );
});

test('no lines make a clean report', () => {
  expect(report([])).toBe('Nothing that was checked needs attention.\n');
});
