import { expect, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { configFile } from '../helpers/files.ts';

const configWith = (command, type = 'string') =>
  configFile({
    tools: [{ name: 'T', description: 'A test.', command, parameters: [{ name: 'x', type, validator: '^a-?$' }] }],
  });

test('check --strict fails on a warning, which check alone only prints', async () => {
  const file = configWith('echo {{x}}', 'word');
  expect(await runCli(['check', file])).toMatchObject({ code: 0, stderr: expect.stringContaining('warning') });
  expect(await runCli(['check', '--strict', file])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('0 errors, 1 warning. With --strict, a warning fails the check.'),
  });
  const { code, stdout } = await runCli(['-strict', 'check', file, '--json']);
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 1, valid: false });
});

test('check --strict passes a config with no warning', async () => {
  expect(await runCli(['check', configWith('echo {{x}}'), '--strict'])).toMatchObject({ code: 0, stderr: '' });
});

test('check --strict passes a guarded value, and names the safe form', async () => {
  const { code, stdout, stderr } = await runCli(['check', configWith('ssh web cat {{x}}'), '--strict']);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining('0 warnings') });
  expect(stderr).toMatch(/note: .*passes only with letters.*Send it as input/);
});
