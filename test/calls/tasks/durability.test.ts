import { spawn, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { identityOf } from '../../../src/process/identity.ts';
import { runProgram } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { isRunning } from '../../helpers/processes.ts';
import { startAnyServer } from '../../helpers/quick.ts';
import { connect } from '../../helpers/server.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { ownerPid, recordPath, taskIdIn, textCalls, UNTIL_GO } from '../../helpers/tasks.ts';

function setUp(tool, spec = {}) {
  const workingDir = tempFolder();
  const stateDir = tempFolder();
  const path = configFile({
    tools: [{ name: 'Job', description: 'd', workingDir, async: true, ...tool }],
    stateDir,
    ...spec,
  });
  const file = (name) => join(workingDir, name);
  async function serve({ needsProcess = true } = {}) {
    const server = await startAnyServer(path, { needsProcess });
    return { server, call: textCalls(await connect('old-http', server)) };
  }
  async function pid() {
    await expect.poll(() => existsSync(file('pid')) && readFileSync(file('pid'), 'utf8')).toMatch(/\n/);
    return Number(readFileSync(file('pid'), 'utf8'));
  }
  /** A gateway that the test never stops. */
  const serveLast = () => serve({ needsProcess: false });
  return { path, stateDir, serve, serveLast, pid, go: () => writeFileSync(file('go'), '') };
}

test.each(['SIGKILL', 'SIGTERM'])('after %s the next gateway has the full output and the exit code', async (signal) => {
  const { serve, serveLast, go } = setUp({ command: `seq 1 15000; ${UNTIL_GO}; seq 15001 30000; exit 7` });
  const first = await serve();
  const id = taskIdIn(await first.call('Job'));
  await first.server.stop(signal);
  const { call } = await serveLast();
  expect(await call('TaskStatus', { taskID: id })).toMatch(/^Status: running/);
  go();
  expect(await call('TaskStatus', { taskID: id, waitSeconds: 40 })).toContain('Exit code: 7');
  const numbers = [];
  for (let offset = 0; offset >= 0; ) {
    const page = await call('ReadOutput', { id, offset });
    numbers.push(page);
    offset = Number(/offset (\d+)[^\n]*$/.exec(page)?.[1] ?? -1);
  }
  const output = numbers.map((page) => page.replace(/\n\[[^\n]*$/, '')).join('');
  expect(output.trim()).toBe(Array.from({ length: 30_000 }, (_, index) => index + 1).join('\n'));
});

test("the next gateway's audit line has the command and arguments of the first line", async () => {
  const file = join(tempFolder(), 'audit.jsonl');
  const parameters = [{ name: 'key', secret: true }, 'note'];
  const { serve, serveLast, go, stateDir } = setUp(
    { command: `: {{key}} {{note}}; ${UNTIL_GO}`, parameters },
    { audit: { file } },
  );
  const lines = () => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  const first = await serve();
  const id = taskIdIn(await first.call('Job', { key: 'hunter2hunter2', note: 'n'.repeat(5000) }));
  await first.server.stop('SIGTERM');
  await serveLast();
  go();
  await expect.poll(() => lines().map(({ outcome }) => outcome)).toEqual(['started', 'ok']);
  const [started, ended] = lines();
  expect(started.command).toMatch(/: '\[secret\]' n+\[\.\.\. \d+ more\]$/);
  expect([ended.command, ended.arguments]).toEqual([started.command, started.arguments]);
  expect(readFileSync(recordPath(stateDir, id), 'utf8')).not.toContain('hunter2');
});

test('a task that starts while every command slot is taken outlives the gateway', async () => {
  const workingDir = tempFolder();
  const tools = [
    { name: 'Block', description: 'd', workingDir, command: 'echo $$ > pid; sleep 300' },
    { name: 'Job', description: 'd', async: true, command: 'sleep 0.3; echo done' },
  ];
  const { serve, serveLast } = setUp({}, { tools, limits: { maxConcurrentCommands: 1 } });
  const first = await serve();
  first.call('Block').catch(() => {});
  await expect.poll(() => existsSync(join(workingDir, 'pid'))).toBe(true);
  const taskID = taskIdIn(await first.call('Job'));
  await first.server.stop('SIGKILL');
  expect(await (await serveLast()).call('TaskStatus', { taskID, waitSeconds: 40 })).toMatch(
    /^Status: completed.*done$/s,
  );
});

test('with no gateway, the timeout and the output cap still hold', async () => {
  const limits = { maxKeptOutputBytes: 100_000 };
  const { serve, serveLast, pid, stateDir } = setUp(
    { command: 'echo $$ > pid; trap "" TERM; while :; do seq 9999; sleep 0.2; done', timeoutSeconds: 3 },
    { limits },
  );
  const first = await serve();
  const taskID = taskIdIn(await first.call('Job'));
  await first.server.stop('SIGKILL');
  const job = await pid();
  await expect.poll(() => isRunning(job)).toBe(false);
  expect(await (await serveLast()).call('TaskStatus', { taskID, waitSeconds: 40 })).toMatch(
    /^Status: failed.*timed out after 3 s/s,
  );
  expect(readFileSync(join(stateDir, 'output', readdirSync(join(stateDir, 'output'))[0]))).toHaveLength(100_000);
});

test('an ordinary call ends with a gateway that is killed', async () => {
  const { serve, pid } = setUp({ command: 'sleep 300 & echo $! > pid; wait', async: false });
  const { server, call } = await serve();
  call('Job').catch(() => {});
  const job = await pid();
  await server.stop('SIGKILL');
  await expect.poll(() => isRunning(job)).toBe(false);
});

test('a task whose keeper is killed ends, and reads as failed', async () => {
  const { serveLast, pid, stateDir } = setUp({ command: 'sleep 300 & echo $! > pid; wait' });
  const { call } = await serveLast();
  const taskID = taskIdIn(await call('Job'));
  const job = await pid();
  process.kill(ownerPid(stateDir, taskID), 'SIGKILL');
  expect(await call('TaskStatus', { taskID, waitSeconds: 40 })).toMatch(/^Status: failed.*was killed/s);
  await expect.poll(() => isRunning(job)).toBe(false);
  await expect.poll(() => readFileSync(join(stateDir, 'history/calls.jsonl'), 'utf8')).toContain('"outcome":"unknown"');
});

test('two gateways on one state folder keep to the limit together', async () => {
  const { path, go } = setUp({ command: UNTIL_GO, concurrency: 99 }, { maxAsyncTasks: 3 });
  const calls = (await Promise.all([connect('stdio-2025', path), connect('old-stdio', path)])).map(textCalls);
  const replies = await Promise.all(Array.from({ length: 16 }, (_, index) => calls[index % 2]('Job')));
  expect(replies.filter((text) => text.includes('All 3 task slots'))).toHaveLength(13);
  const [first, ...rest] = replies.filter((text) => text.startsWith('Status')).map(taskIdIn);
  expect(await calls[0]('CancelTask', { taskID: first })).toMatch(/^Status: cancelled/);
  go();
  for (const taskID of rest)
    for (const call of calls)
      expect(await call('TaskStatus', { taskID, waitSeconds: 40 })).toMatch(/^Status: completed/);
});

/** A state folder as format 1 wrote it. Every later release must read it. */
async function openFormat1(changeRecord = undefined) {
  const { path, stateDir } = setUp({ command: 'echo new' }, { limits: { retentionSeconds: 2_000_000_000 } });
  cpSync(join(import.meta.dirname, 'fixtures/format-1'), stateDir, { recursive: true });
  const running = recordPath(stateDir, 'bbbbbbbbbbbb');
  if (changeRecord) writeFileSync(running, changeRecord(readFileSync(running, 'utf8')));
  const { call } = await openGateway(path);
  return { call, stateDir, status: async (taskID) => (await call('TaskStatus', { taskID })).text };
}

test('format 1 opens whole, and a task that died with the machine reads as failed', async () => {
  const { call, status } = await openFormat1();
  expect(await status('aaaaaaaaaaaa')).toBe(
    'Status: completed\nTask: sysgate://tasks/aaaaaaaaaaaa\nTool: Job\nElapsed: 90 s\nExit code: 0\nOutput:\nsaved',
  );
  expect((await call('ReadOutput', { id: 'aaaaaaaaaaaa' })).text).toContain('saved');
  expect(await status('bbbbbbbbbbbb')).toMatch(/^Status: failed.*The machine restarted.*halfway$/s);
});

test('a reused PID is neither taken for the task nor signalled', async () => {
  const stranger = spawn('sleep', ['60']);
  onTestFinished(() => stranger.kill());
  const earlier = identityOf(stranger.pid).replace(/_\d+_/, '_1_');
  const { call } = await openFormat1((text) => JSON.stringify({ ...JSON.parse(text), owner: earlier }));
  expect((await call('CancelTask', { taskID: 'bbbbbbbbbbbb' })).text).toMatch(/^Status: failed.*was killed/s);
  expect(isRunning(stranger.pid)).toBe(true);
});

test.each([
  ['cut short', (text) => text.slice(0, 40), 'record is damaged'],
  ['of the wrong shape', () => '{"version":1}', 'record is damaged'],
  ['from a newer release', () => '{"version":2}', 'A newer sysgate wrote this task'],
])('a record that is %s costs that task only', async (_name, change, message) => {
  const { call, status } = await openFormat1(change);
  expect(await status('bbbbbbbbbbbb')).toMatch(new RegExp(`^Status: failed.*${message}`, 's'));
  expect(await status('aaaaaaaaaaaa')).toMatch(/^Status: completed/);
  expect((await call('TaskStatus', { taskID: taskIdIn((await call('Job')).text), waitSeconds: 40 })).text).toMatch(
    /^Status: completed/,
  );
});

test('a state folder that is cleared under a running gateway is made again', async () => {
  const { call, stateDir } = await openFormat1();
  rmSync(stateDir, { recursive: true });
  expect((await call('TaskStatus', { taskID: taskIdIn((await call('Job')).text), waitSeconds: 40 })).text).toMatch(
    /^Status: completed/,
  );
});

describeNeeding(
  'a full disk',
  { 'user and mount namespaces': spawnSync('unshare', ['-rm', 'true']).status === 0 },
  () => {
    test('costs the task that filled it, and nothing else', async () => {
      const { path, stateDir } = setUp({
        command: 'sleep 0.5; head -c {{size}} /dev/zero | tr "\\0" x',
        parameters: ['size'],
        timeoutSeconds: 30,
      });
      const script = `
      mount -t tmpfs -o size=256k,mode=700 none "$1"
      run() { "$2" "$3" tool "\${@:5}" --config "$4" 2>&1; }
      id() { grep -o -m1 'tasks/[0-9a-f]*' | cut -d/ -f2; }
      small=$(run "$@" Job --size 3 | id); run "$@" TaskStatus --taskID "$small" --waitSeconds 40 > /dev/null
      big=$(run "$@" Job --size 1M | id); run "$@" TaskStatus --taskID "$big" --waitSeconds 40
      run "$@" Job --size 3
      run "$@" TaskStatus --taskID "$small"`;
      const { stdout } = await runProgram('unshare', [
        '-rm',
        'bash',
        '-c',
        script,
        '-',
        stateDir,
        process.execPath,
        inject('program'),
        path,
      ]);
      expect(stdout).toMatch(/^Status: failed.*may be full.*Cannot save the task \(ENOSPC.*Status: completed.*xxx\n$/s);
    });
  },
);

test.each([
  ['waits for approval when its gateway is killed', 'SIGKILL', { confirm: true }, {}],
  ['has no keeper when its gateway is stopped', 'SIGTERM', {}, { stateDir: '/dev/null/state' }],
])('a task that %s is interrupted in the history', async (_, signal, tool, spec) => {
  const file = join(tempFolder(), 'audit.jsonl');
  const { serve, serveLast } = setUp({ command: UNTIL_GO, ...tool }, { audit: { file }, ...spec });
  const first = await serve();
  const id = taskIdIn(await first.call('Job'));
  await first.server.stop(signal);
  await serveLast();
  const lines = readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  expect(lines.at(-1)).toMatchObject({ call: id, outcome: 'interrupted' });
});
