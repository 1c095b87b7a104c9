import { expect, test } from 'vitest';
import { requireRecentSystemd } from '../../src/install/machine.ts';
import { runCli } from '../helpers/cli.ts';
import { configFile } from '../helpers/files.ts';

const auth = { proxy: { userHeader: 'X-Remote-User' } };
const profiles = {
  database: { user: 'no-such-user', groups: ['no-such-group'], write: ['~/dumps'], hide: ['~/keys'] },
};
const tools = [{ name: 'Dump', description: 'Dumps.', command: 'id -un', profile: 'database' }];

test('check --as-service needs no install and none of the users or secrets, and plain check points to it', async () => {
  const tokens = [{ name: 'ci', tokenFile: 'ci.token' }];
  const config = configFile({ auth: { ...auth, tokens }, secrets: { KEY: { credential: 'key' } }, profiles, tools });
  expect(await runCli(['check', config])).toMatchObject({ code: 1, stderr: expect.stringContaining('--as-service') });
  expect(await runCli(['check', '--as-service', config, '--strict'])).toMatchObject({ code: 0, stderr: '' });
});

test.each([
  ['cannot work in the system service', { auth, builtins: { dialogs: {} } }],
  ["sysgate's own users", { auth, profiles: { own: { user: 'sysgate' } } }],
  ['needs authentication', { profiles, tools }],
])('check --as-service refuses what an install would: %s', async (cause, spec) => {
  const { code, stderr } = await runCli(['check', configFile(spec), '--as-service']);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
});

test('doctor fails on a token file for which the start would fail', async () => {
  const spec = { auth: { tokens: [{ name: 'ci', tokenFile: 'ci.token' }] } };
  const doctor = (token) => runCli(['doctor', '--config', configFile(spec, { 'ci.token': token })]);
  expect(await doctor('short')).toMatchObject({ code: 1, stdout: expect.stringMatching(/missing +token "ci".*fewer/) });
  expect(await doctor('0123456789abcdef')).toMatchObject({ code: 0 });
});

// Only systemd 252 can be booted here, so the version's line is given.
test('an install needs systemd 247', async () => {
  const saying = (line) => ({ run: async () => `${line}\n+PAM +AUDIT` });
  await expect(requireRecentSystemd(saying('systemd 245 (245.4-4ubuntu3)'))).rejects.toThrow('this machine has 245');
  await expect(requireRecentSystemd(saying('systemd 247 (247.3-7)'))).resolves.toBeUndefined();
});
