import { chownSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { configFile } from '../helpers/files.ts';
import { describeNeeding } from '../helpers/suites.ts';

const SERVICE_ID = 54321;
const tools = [{ name: 'Hello', description: 'Greets.', command: 'echo hello' }];

describeNeeding('as root', { root: process.getuid() === 0 }, () => {
  test.each([
    { stateDir: 'service' },
    { stateDir: 'service/not/yet' },
    { tmpDir: 'service/scratch' },
    { audit: { file: 'service/audit.jsonl' } },
  ])("--config leaves nothing in another user's folder: %j", async (spec) => {
    const config = configFile({ tools, stateDir: 'own', ...spec });
    const folder = join(dirname(config), 'service');
    mkdirSync(folder, { mode: 0o700 });
    const call = () => runCli(['--config', config, 'tool', 'Hello']);

    chownSync(folder, SERVICE_ID, SERVICE_ID);
    const refused = await call();
    expect(refused.code).not.toBe(0);
    expect(refused.stderr).toContain(`${folder} belongs to user ID ${SERVICE_ID}`);
    expect(readdirSync(folder)).toEqual([]);

    chownSync(folder, 0, 0);
    expect(await call()).toMatchObject({ code: 0, stdout: 'hello\n' });
    expect(readdirSync(folder)).not.toEqual([]);
  });
});
