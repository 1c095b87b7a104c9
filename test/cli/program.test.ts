import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { configFile, projectRoot, tempFolder } from '../helpers/files.ts';

test('prints its version and help', async () => {
  const { version } = JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8'));
  expect(await runCli(['-version'])).toMatchObject({ code: 0, stdout: `${version}\n` });
  expect((await runCli(['-h'])).stdout).toMatch(/--listen-addr.*list-tools.*Examples:/s);
  expect((await runCli(['tool', '--help'])).stdout).toMatch(/--dry-run.*Examples:/s);
  expect((await runCli(['help', 'init'])).stdout).toContain('Usage: sysgate init');
});

const nowhere = ['list-tools', '--server', 'unix:none.sock'];

test.each([
  [['list-tool'], 'Did you mean "list-tools"?'],
  [['ops.yaml'], 'sysgate --config ops.yaml'],
  [['-listen', ':1'], 'Did you mean "--listen-addr"?'],
  [['check', '-config'], '--config needs a value'],
  [['check', '-verbose=maybe'], 'true or false'],
  [['check', '--server', 'x'], "unknown option '--server"],
  [['tool'], "missing required argument 'name'"],
  [['list-tools', '--transport', 'stdio'], 'needs --command'],
  [[...nowhere, '--config', 'x'], '--server cannot be used with --config'],
  [[...nowhere, '--header', 'A: b\r\nC: d'], 'on one line'],
  [[...nowhere, '--token-file', 'none'], 'Cannot read --token-file'],
])('%j is wrong usage', async (args, message) => {
  const { code, stdout, stderr } = await runCli(args, { cwd: tempFolder() });
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
});

test('init writes a valid config, and never overwrites', async () => {
  const cwd = tempFolder({ 'mine.yaml': 'mine' });
  expect((await runCli(['init'], { cwd })).code).toBe(0);
  expect(await runCli(['check'], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('sysgate.yaml is valid'),
  });
  expect(await runCli(['init', 'mine.yaml'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('exists'),
  });
  expect(readFileSync(join(cwd, 'mine.yaml'), 'utf8')).toBe('mine');
});

test('check takes Go-style flags and reports errors with their place', async () => {
  const file = configFile('spec:\n  tools:\n    - { name: A, description: a, command: date, timeout: 1 }\n');
  for (const args of [
    ['check', file],
    ['-config', file, '-verbose=true', 'check'],
    ['check', `-config=${file}`],
  ]) {
    expect(await runCli(args)).toMatchObject({ code: 1, stderr: expect.stringMatching(/sysgate\.yaml:3:\d+ error/) });
  }
  const { code, stdout } = await runCli(['check', file, '--json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ valid: false, diagnostics: [{ severity: 'error', place: { line: 3 } }] });
});
