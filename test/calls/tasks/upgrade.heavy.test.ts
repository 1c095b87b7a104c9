// The released program is built from this repository's history, and run for real.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { tool } from '../../app/limits/rig.ts';
import { runCli, runProgram } from '../../helpers/cli.ts';
import { configFile, projectRoot, tempFolder } from '../../helpers/files.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn, UNTIL_GO } from '../../helpers/tasks.ts';

const FORMAT_1_RELEASE = '82c1444';

const hasHistory = spawnSync('git', ['cat-file', '-e', FORMAT_1_RELEASE], { cwd: projectRoot }).status === 0;

function buildRelease() {
  const folder = tempFolder();
  const unpack = 'git archive "$1" | tar -x -C "$2"';
  execFileSync('bash', ['-o', 'pipefail', '-c', unpack, '-', FORMAT_1_RELEASE, folder], { cwd: projectRoot });
  symlinkSync(join(projectRoot, 'node_modules'), join(folder, 'node_modules'));
  execFileSync(process.execPath, ['--preserve-symlinks-main', 'scripts/build.js'], { cwd: folder });
  return join(folder, 'dist/sysgate.js');
}

describeNeeding('an upgrade from state format 1', { "a clone with the project's whole history": hasHistory }, () => {
  test('finished, running and waiting tasks are read, finished, cancelled and answered by this release', async () => {
    const released = buildRelease();
    const job = { async: true, workingDir: '.', timeoutSeconds: 120 };
    const tools = [
      tool('Quick', 'echo early', job),
      tool('Long', `seq 20000; ${UNTIL_GO}; echo late; exit 7`, job),
      tool('Endless', 'sleep 120', job),
      tool('Guarded', 'echo allowed', { confirm: true }),
    ];
    const config = configFile({ tools, stateDir: 'state', audit: { file: 'audit.jsonl' } });
    const before = async (...args) =>
      (await runProgram(process.execPath, [released, '--config', config, 'tool', ...args])).stdout;
    const after = async (...args) => (await runCli(['--config', config, ...args])).stdout;
    const status = (id, wait = '0') => after('tool', 'TaskStatus', '--taskID', id, '--waitSeconds', wait);
    const [quick, long, endless] = [await before('Quick'), await before('Long'), await before('Endless')].map(taskIdIn);
    const asReleased = await before('TaskStatus', '--taskID', quick, '--waitSeconds', '40');
    const guarded = before('Guarded');
    const audit = () => readFileSync(join(dirname(config), 'audit.jsonl'), 'utf8');
    await expect.poll(audit).toContain('Guarded');
    const oldLines = audit();

    expect(await status(quick)).toBe(asReleased);
    expect(await status(long)).toMatch(/^Status: running.*20000\n$/s);
    writeFileSync(join(dirname(config), 'go'), '');
    expect(await status(long, '40')).toMatch(/Exit code: 7\n.*20000\nlate\n$/s);
    expect(await after('tool', 'ReadOutput', '--id', long, '--pattern', '^(1|12345|late)$')).toMatch(
      /1\n.*12345\n.*late/s,
    );
    expect(await after('tool', 'CancelTask', '--taskID', endless)).toMatch(/^Status: cancelled/);
    await after('approve', JSON.parse(await after('approvals', '--json')).approvals[0].id);
    expect(await guarded).toMatch(/^Status: completed.*allowed/s);
    expect(audit().startsWith(oldLines)).toBe(true);
  }, 180_000);
});
