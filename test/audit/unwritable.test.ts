import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { runCli, runProgram } from '../helpers/cli.ts';
import { configFile, tempFolder } from '../helpers/files.ts';
import { openGateway } from '../helpers/gateway.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { taskIdIn, UNTIL_GO } from '../helpers/tasks.ts';

const TOOLS = [
  { name: 'Look', command: 'true', readOnly: true },
  { name: 'Change', command: 'touch changed' },
  { name: 'Guarded', command: 'touch changed', confirm: true },
  { name: 'Job', command: UNTIL_GO, async: true, timeoutSeconds: 120 },
].map((tool) => ({ description: 'A test.', workingDir: '.', ...tool }));

async function open(spec) {
  const config = configFile({ tools: TOOLS, ...spec });
  const file = join(dirname(config), 'audit.jsonl');
  return {
    ...(await openGateway(config)),
    config,
    hasChanged: () => existsSync(join(dirname(config), 'changed')),
    block() {
      rmSync(file);
      mkdirSync(file);
    },
    unblock: () => rmSync(file, { recursive: true }),
  };
}

const WITH_FILE = { stateDir: 'state', audit: { file: 'audit.jsonl' } };

test('a change that cannot be recorded is refused, while reads and cancellations go on', async () => {
  const { call, block, unblock, hasChanged } = await open(WITH_FILE);
  const taskID = taskIdIn((await call('Job')).text);
  block();
  expect((await call('Change')).text).toMatch(/^Nothing was run.*audit file cannot be written \(EISDIR.*writable/);
  expect(hasChanged()).toBe(false);
  expect((await call('Look')).isError).toBe(false);
  await call('CancelTask', { taskID });
  expect((await call('TaskStatus', { taskID, waitSeconds: 40 })).text).toMatch(/^Status: cancelled/);
  unblock();
  await call('Change');
  expect(hasChanged()).toBe(true);
});

test('an approved change whose verdict cannot be recorded does not run', async () => {
  const { call, config, block, hasChanged } = await open(WITH_FILE);
  const taskID = taskIdIn((await call('Guarded')).text);
  block();
  await runCli(['approve', taskID, '--config', config]);
  expect((await call('TaskStatus', { taskID, waitSeconds: 40 })).text).toMatch(/^Status: failed.*on record first/s);
  expect(hasChanged()).toBe(false);
});

test('with no place for a history, only reads are served', async () => {
  const { call, hasChanged } = await open({ stateDir: '/dev/null/state' });
  expect((await call('Change')).text).toMatch(/^Nothing was run.*Set stateDir or audit.file/);
  expect(hasChanged()).toBe(false);
  expect((await call('Look')).isError).toBe(false);
});

const hasNamespaces = spawnSync('unshare', ['-rm', 'true']).status === 0;

describeNeeding('a disk that is full', { 'user and mount namespaces': hasNamespaces }, () => {
  /** Runs `script` with a full disk, and gives what it prints. The history is on that disk, in `$file`. */
  async function onFullDisk(place, script) {
    const disk = tempFolder();
    const tools = [
      { name: 'Look', command: 'true', readOnly: true },
      { name: 'Crash', command: 'kill -KILL "$(cat /dev/shm/pid)"' },
      { name: 'Free', command: 'rm filler; echo freed', workingDir: disk },
    ].map((tool) => ({ description: 'A test.', ...tool }));
    const isInState = place === 'the state folder';
    const file = join(disk, isInState ? 'history/calls.jsonl' : 'audit.jsonl');
    const config = configFile({ tools, ...(isInState ? { stateDir: disk } : { stateDir: 'state', audit: { file } }) });
    const prelude = `
      disk=$1 file=$2; shift 2
      mount -t tmpfs -o size=64k,mode=700 none "$disk"; mount -t tmpfs -o size=64k none /dev/shm
      "$@" tool Look > /dev/null; : > "$file"; cat /dev/zero > "$disk/filler" 2> /dev/null`;
    const sysgate = [process.execPath, inject('program'), '--config', config];
    const bash = ['bash', '-c', `${prelude}\n${script}`, '-', disk, file, ...sysgate];
    return (await runProgram('unshare', ['-rm', ...bash])).stdout;
  }

  test('the state folder: a change outlasts its gateway, and reaches the disk once another has freed it', async () => {
    const stdout = await onFullDisk(
      'the state folder',
      `(echo $BASHPID > /dev/shm/pid; exec "$@" tool Crash)
      "$@" history; "$@" tool Free
      grep -oE '"(name|outcome)":"\\w+"' "$file" | cut -d '"' -f 4 | xargs; find /dev/shm -mindepth 2 -type f | wc -l`,
    );
    expect(stdout).toMatch(/Crash +interrupted.*\nfreed\nCrash started Free started Free ok\n0\n$/);
  });

  test('an audit file: a change is refused only when the spare is full too', async () => {
    const stdout = await onFullDisk(
      'an audit file',
      `cat /dev/zero > /dev/shm/filler 2> /dev/null; "$@" tool Free 2>&1; rm /dev/shm/filler; "$@" tool Free`,
    );
    expect(stdout).toMatch(/Nothing was run.*audit file cannot be written \(ENOSPC.*make room.*\nfreed\n$/s);
  });
});
