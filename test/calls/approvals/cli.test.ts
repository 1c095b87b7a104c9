import { execFileSync, spawn } from 'node:child_process';
import { readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { runCli, startCli } from '../../helpers/cli.ts';
import { startServer } from '../../helpers/server.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { guarded, guardedConfig } from './rig.ts';

const SLOW = { timeout: 15_000 };
const waiting = async (cli) => JSON.parse((await cli('approvals', '--json')).stdout).approvals;

function requestFile(folder, id) {
  const task = join(folder, 'state/tasks', id);
  return join(
    task,
    readdirSync(task).find((name) => name.endsWith('.waiting')),
  );
}

test.each(['http-2026', 'old-stdio'])('%s: a call waits for one answer', async (kind) => {
  const { start, end, call, cli, runs } = await guarded(kind);
  const [yes, no] = [await start('a', 'MarkLater'), await start('b')];
  expect((await cli('approvals')).stdout).toMatch(new RegExp(`${yes}.*word = "a".*${no}.*word = "b"`, 's'));
  expect(runs()).toEqual([]);
  const both = await Promise.all([cli('approve', yes), cli('approve', `sysgate://tasks/${yes}`)]);
  expect(both.map(({ code }) => code).sort()).toEqual([0, 1]);
  expect(JSON.parse((await cli('deny', no, '--json')).stdout)).toMatchObject({ id: no, answer: 'denied' });
  expect(await end(yes)).toContain('Status: completed');
  expect(await end(no)).toContain('a person denied it');
  expect(await call('ListPendingTasks')).toMatch(new RegExp(`${no} Mark: failed.*a person denied it`));
  expect(runs()).toEqual(['a']);
});

test('no answer counts for a call that is cancelled, altered, unknown or orphaned', async () => {
  const { start, end, call, cli, runs, folder, server } = await guarded('sse', { needsProcess: true });
  const [cancelled, altered, orphaned] = [await start('a'), await start('b'), await start('c')];
  await call('CancelTask', { taskID: cancelled });
  const file = requestFile(folder, altered);
  writeFileSync(file, readFileSync(file, 'utf8').replace('Mark', 'Look'));
  const codes = [];
  for (const id of [cancelled, altered, '../tasks']) codes.push((await cli('approve', id)).code);
  expect(codes).toEqual([1, 1, 3]);
  expect(await end(altered)).toContain('was not run');
  await server.stop('SIGKILL');
  expect(await cli('approve', orphaned)).toMatchObject({ code: 1, stderr: expect.stringContaining('failed') });
  expect(await waiting(cli)).toEqual([]);
  expect(runs()).toEqual([]);
});

test('no answer means no', async () => {
  const { start, end, cli, runs } = await guarded('stdio-2026', { approvals: { timeoutSeconds: 1 } });
  const id = await start('a');
  expect(await end(id)).toContain('nobody approved it in time');
  expect((await cli('approve', id)).code).toBe(1);
  expect(runs()).toEqual([]);
});

test('a waiting call keeps its command across a reload, and can be approved only while the config loads', async () => {
  const { start, end, cli, runs, config, server } = await guarded('http-2025');
  const id = await start('a');
  writeFileSync(config, readFileSync(config, 'utf8').replace('echo', 'echo changed'));
  await expect.poll(() => server.stderr(), SLOW).toContain('Reloaded');
  const sound = readFileSync(config, 'utf8');
  writeFileSync(config, sound.replace('"confirm"', '"confrim"'));
  expect(await cli('approve', id)).toMatchObject({ code: 1, stderr: expect.stringMatching(/confrim.*still waits/s) });
  await expect.poll(() => server.stderr(), SLOW).toContain('Not reloaded');
  writeFileSync(config, sound);
  await expect.poll(() => server.stderr(), SLOW).toMatch(/Not reloaded.*Reloaded/s);
  expect((await cli('approve', id)).code).toBe(0);
  await end(id);
  expect(runs()).toEqual(['a']);
});

describeNeeding('as root', { root: process.getuid() === 0 }, () => {
  test("answers as the folder's owner, and follows no planted link", async () => {
    const { start, end, cli, runs, folder } = await guarded('http-2025');
    const [sound, linked] = [await start('a'), await start('b')];
    execFileSync('chown', ['-R', '65534:65534', join(folder, 'state')]);
    const file = requestFile(folder, linked);
    renameSync(file, join(folder, 'outside'));
    symlinkSync(join(folder, 'outside'), file);
    expect((await cli('approve', linked)).code).toBe(1);
    expect((await cli('approve', sound)).code).toBe(0);
    await end(sound);
    expect(runs()).toEqual(['a']);
  });
});

test.each([
  ['approve', 0, ['a']],
  ['deny', 1, []],
])('with no terminal, sysgate tool waits for %s', async (command, code, expected) => {
  const { config, cli, runs } = guardedConfig();
  const { finished } = startCli(['--config', config, 'tool', 'Mark', '--word', 'a']);
  await expect.poll(() => waiting(cli), SLOW).toHaveLength(1);
  await cli(command, (await waiting(cli))[0].id);
  expect(await finished).toMatchObject({ code, stderr: expect.stringContaining('Waiting for a person') });
  expect(runs()).toEqual(expected);
});

test('an async task outlives sysgate tool, and a slow call stays a call', async () => {
  const tools = [
    { name: 'Job', async: true, command: 'until [ -e go ]; do sleep 0.05; done; echo went', workingDir: '.' },
    { name: 'Slow', command: 'sleep 0.5; echo slept' },
  ].map((tool) => ({ ...tool, description: 'A test.' }));
  const { cli, config, folder } = guardedConfig({ tools, promoteAfterSeconds: 0.1 });
  const started = await runCli(['tool', 'Job', '--config', config], { needsProcess: true });
  const [, id] = /Status: running\nTask: (\S+)/.exec(started.stdout);
  writeFileSync(join(folder, 'go'), '');
  expect((await cli('tool', 'TaskStatus', '--taskID', id, '--waitSeconds', '20')).stdout).toMatch(/completed.*went/s);
  expect(await cli('tool', 'Slow')).toMatchObject({ code: 0, stdout: 'slept\n' });
});

/** Runs sysgate on a terminal, and types `keys` once it asks. */
function onTerminal(args, keys, typedEarly = '') {
  const command = [process.execPath, inject('program'), ...args].map((word) => `'${word}'`).join(' ');
  const child = spawn('script', ['-qec', command, '/dev/null']);
  onTestFinished(() => void child.kill());
  child.stdin.write(typedEarly);
  let screen = '';
  child.stdout.on('data', (text) => {
    const wasAsked = screen.includes('[y/N]');
    screen += text;
    if (!wasAsked && screen.includes('[y/N]')) child.stdin.write(keys);
  });
  return new Promise((resolve) => child.on('close', (code) => resolve({ code, screen })));
}

describeNeeding('on a terminal', { script: hasProgram('script') }, () => {
  test.each(['in process', 'against a server'])('sysgate tool asks, %s', async (where) => {
    const { config, runs } = guardedConfig();
    const target = where === 'in process' ? ['--config', config] : ['--server', (await startServer(config)).url];
    const args = [...target, 'tool', 'Mark', '--word', 'a'];
    expect((await onTerminal(args, '\r', 'y\ny')).code).toBe(1);
    expect(runs()).toEqual([]);
    expect(await onTerminal(args, 'y\r')).toMatchObject({ code: 0, screen: expect.stringContaining('word = "a"') });
    expect(runs()).toEqual(['a']);
  });

  test('sysgate approve shows the request before it acts', async () => {
    const { start, config } = await guarded('http-2025');
    const args = ['approve', await start('a'), '--config', config];
    expect(await onTerminal(args, 'n\r')).toMatchObject({ code: 1, screen: expect.stringContaining('word = "a"') });
    expect((await onTerminal(args, 'y\r')).code).toBe(0);
  });
});
