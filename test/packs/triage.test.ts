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

const OTHERWISE = 'If none of this is the cause:\n  Next: RecentChanges {}\n';

const report = (lines) => withTriage('report', { input: lines.map((line) => `${line}\n`).join('') });

test('the report is the same whichever check ends first', () => {
  // The first check waits for the last, which also shows that they run side by side.
  const standIns = `
    for name in $(compgen -A function check_); do eval "$name() { :; }"; done
    check_units() { read -r <order; warning 'A unit.'; unseen 'timers'; }
    check_upkeep() { warning 'An update.'; unseen 'cron'; echo >order; }
    mkfifo order`;
  expect(withTriage(`${standIns}\ntriage`, { cwd: tempFolder() })).toBe(
    `WARNING: A unit.\nWARNING: An update.\n${OTHERWISE}Could not see: timers; cron.\n`,
  );
});

test('findings come worst first, and keep their order within a rank', () => {
  expect(report(['2\tZ is slow.\t', '1\tM has failed.\tLook', '2\tA is slow.\t'])).toBe(
    `CRITICAL: M has failed.\n  Next: Look\nWARNING: Z is slow.\nWARNING: A is slow.\n${OTHERWISE}`,
  );
});

test('no lines make a clean report', () => {
  expect(report([])).toBe('Nothing that was checked needs attention.\n  Next: RecentChanges {}\n');
});

test('a hint names the host, and the tool as it is served there', () => {
  const env = { PATH: process.env.PATH, SYSGATE_HOST: 'web1', SYSGATE_TOOL_SUFFIX: 'OnHosts' };
  const text = withTriage('report', { input: '1\tBusy.\tPortOwner {"port":80}\n', env });
  expect(text.match(/Next: .*/g)).toEqual([
    'Next: PortOwnerOnHosts {"port":80,"host":"web1"}',
    'Next: RecentChangesOnHosts {"host":"web1"}',
  ]);
});

test.each([
  [
    'open() "/usr/share/nginx/html/cart" failed (2: No such file or directory), client: ::1, request: "GET /cart HTTP/1.1"',
    'InspectPath {"path":"/usr/share/nginx/html/cart"}',
  ],
  [
    'connect() to unix:/run/php.sock failed (13: Permission denied), client: ::1',
    'InspectPath {"path":"/run/php.sock"}',
  ],
  ['cannot read /var/x for /api/y at http://a/var/z: Permission denied', 'InspectPath {"path":"/var/x"}'],
  ['/data/out: No such file or directory.', 'InspectPath {"path":"/data/out"}'],
  ['/usr/absent/folder/a.log: No space left on device', 'LargestFiles {"path":"/usr"}'],
  ['2027/03/01 10:20:30 bind: address already in use', 'PortOwner {}'],
  ['server at "localhost", port 5432 failed: Connection refused', 'PortOwner {"port":5432}'],
  ['upstream timed out, upstream: "http://127.0.0.1:9300/"', 'ProbePort {"port":9300}'],
  ['bad entry in /etc/shadow', 'InspectPath {"path":"/etc/shadow"}'],
  ['bad entry in /etc/login.defs:50', 'ReadSystemFile {"path":"/etc/login.defs","line":40}'],
  ['bad entry in /etc/passwd:90000', 'ReadSystemFile {"path":"/etc/passwd"}'],
])('the message %s leads to %s', (message, hint) => {
  const env = { PATH: process.env.PATH, MESSAGE: message };
  expect(withTriage('next_for "$MESSAGE" app.service', { env }).trim()).toBe(hint);
});
