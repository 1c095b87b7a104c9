import { spawnSync } from 'node:child_process';
import { closeSync, fstatSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, inject, test } from 'vitest';
import { runCli } from '../../helpers/cli.ts';
import { configFile } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { startAnyServer } from '../../helpers/quick.ts';
import { startServer } from '../../helpers/server.ts';

const withLine = (line) => `spec:\n  tools:\n    - name: T\n      command: "true"\n      ${line}\n`;
const TYPO = withLine('envs: {PGPASSWORD: hunter2}');

test.each([
  'envs: {PGPASSWORD: hunter2}',
  'env: PGPASSWORD=hunter2',
  'env: {PGPASSWORD=hunter2}',
  'env: {PGPASSWORD:hunter2}',
  'envVars: [PGPASSWORD=hunter2]',
  'PGPASSWORD=hunter2: x',
  'env: {PGPASSWORD: *hunter2 }',
  'env: {PGPASSWORD: "hunter2}',
  'env: {PGPASSWORD: x}}hunter2',
  'env:\n        PGPASSWORD: |hunter2',
])('the error for %j gives the place and not the secret', async (line) => {
  const error = await openGateway(configFile(withLine(line))).catch((thrown) => thrown);
  expect(error.message).toMatch(/sysgate\.yaml:\d+:\d+ error: /);
  expect(JSON.stringify([error.message, error])).not.toContain('hunter2');
});

test('neither a reload nor a start logs the line', async () => {
  const config = configFile(withLine(''));
  const { stderr } = await startAnyServer(config);
  writeFileSync(config, TYPO);
  await expect.poll(stderr).toMatch(/sysgate\.yaml:5:7 error: unknown key \\"envs\\"/);
  const { message } = await startServer(config).catch((error) => error);
  expect(message).toContain('sysgate.yaml:5:7 error: unknown key "envs"');
  expect(stderr() + message).not.toContain('hunter2');
});

test('check shows the line, but not to the journal', async () => {
  const config = configFile(TYPO);
  expect((await runCli(['check', config], { env: { JOURNAL_STREAM: '8:1' } })).stderr).toContain('5 |       envs');
  const journal = openSync(`${config}.log`, 'w');
  const { dev, ino } = fstatSync(journal);
  const env = { ...process.env, JOURNAL_STREAM: `${dev}:${ino}` };
  spawnSync(process.execPath, [inject('program'), 'check', config], { env, stdio: ['ignore', 'ignore', journal] });
  closeSync(journal);
  expect(readFileSync(`${config}.log`, 'utf8')).toMatch(/^\S+:5:7 error: unknown key "envs"[^\n]*\n1 error/);
});
