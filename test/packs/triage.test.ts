import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { configFile } from '../helpers/files.ts';

/** What Triage's `report` function makes of these lines from its checks. */
function report(lines) {
  const { tools } = loadConfig({ config: configFile({ packs: ['troubleshoot'] }) }, {}).config;
  const [definition] = /^report\(\) \{$.*?^\}$/ms.exec(tools.find(({ name }) => name === 'Triage').command);
  const input = lines.map((line) => `${line}\n`).join('');
  return execFileSync('bash', ['-o', 'pipefail', '-c', `${definition}\nreport`], { input, encoding: 'utf8' });
}

test('what could not be seen is in the same order whichever check ends first', () => {
  const lines = ['4\tthe network\t', '4\tcertificates\t', '4\tother processes\t'];
  const text =
    'Nothing that was checked needs attention.\nCould not see: certificates; other processes; the network.\n';
  expect([report(lines), report(lines.toReversed())]).toEqual([text, text]);
});

test('findings come worst first, and keep their order within a rank', () => {
  expect(report(['2\tZ is slow.\t', '1\tM has failed.\tLook', '2\tA is slow.\t'])).toBe(
    'CRITICAL: M has failed.\n  Next: Look\nWARNING: Z is slow.\nWARNING: A is slow.\n',
  );
});

test('no lines make a clean report', () => {
  expect(report([])).toBe('Nothing that was checked needs attention.\n');
});
