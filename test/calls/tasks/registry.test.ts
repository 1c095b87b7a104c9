import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { callContext, caller, openGateway } from '../../helpers/gateway.ts';
import { textIn } from '../../helpers/live-folder.ts';
import { isRunning } from '../../helpers/processes.ts';
import { taskIdIn, UNTIL_GO } from '../../helpers/tasks.ts';

async function open(tool, spec = {}) {
  const workingDir = tempFolder();
  const stateDir = spec.stateDir ?? join(tempFolder(), 'state');
  const path = configFile({
    tools: [{ name: 'Job', description: 'd', workingDir, async: true, timeoutSeconds: 30, ...tool }],
    stateDir,
    ...spec,
  });
  const opened = await openGateway(path);
  const status = async (taskID, waitSeconds = 0) => (await opened.call('TaskStatus', { taskID, waitSeconds })).text;
  return {
    ...opened,
    ...{ path, stateDir, status },
    start: async (args) => taskIdIn((await opened.call('Job', args)).text),
    finished: (id) => status(id, 40),
    go: () => writeFileSync(join(workingDir, 'go'), ''),
  };
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

test('an async tool returns a handle, shows its output as it runs, and then its result', async () => {
  const { call, start, status, finished, go, stateDir, read } = await open({
    command: `echo begun; ${UNTIL_GO}; echo done; exit 3`,
  });
  const id = await start();
  await expect.poll(() => status(id)).toMatch(/^Status: running\n.*Elapsed: \d+ s\n.*Latest output:\nbegun$/s);
  expect((await call('ListPendingTasks')).text).toContain(`sysgate://tasks/${id} Job: running`);
  expect(await status(id, 0.1)).toMatch(/^Status: running/);
  go();
  expect(await finished(`simple-mcp://tasks/${id}`)).toMatch(/^Status: failed\n.*Exit code: 3\n.*\nbegun\ndone$/s);
  expect((await read(`sysgate://tasks/${id}`)).text).toMatch(/^Status: failed/);
  expect((await call('ListPendingTasks')).text).toMatch(/^No task is pending or running/);
  expect(statSync(stateDir).mode & 0o777).toBe(0o700);
});

test.each([{}, { pattern: 'begun' }])('ReadOutput %j does not call a running task complete', async (how) => {
  const { call, start, finished, go } = await open({ command: `echo begun; ${UNTIL_GO}` });
  const id = await start();
  const read = async () => (await call('ReadOutput', { id, ...how })).text;
  await expect.poll(read).toMatch(/begun.*still running, so more may come\.\]$/s);
  go();
  await finished(id);
  expect(await read()).toMatch(/begun.*That is the end\.\]$/s);
});

test('a subscriber hears when the task ends', async () => {
  const { gateway, start, go } = await open({ command: UNTIL_GO });
  const changed = vi.fn();
  await gateway.watchResource(`sysgate://tasks/${await start()}`, caller, changed);
  go();
  await expect.poll(() => changed.mock.calls.length).toBe(1);
});

test('CancelTask ends the command', async () => {
  const { call, start, status } = await open({ command: 'sleep 300 & echo pid $!; wait' });
  const taskID = await start();
  await expect.poll(() => status(taskID)).toMatch(/pid \d+/);
  const { text } = await call('CancelTask', { taskID });
  expect(text).toMatch(/^Status: cancelled/);
  expect(isRunning(/pid (\d+)/.exec(text)[1])).toBe(false);
});

test('one run at a time, unless concurrency says otherwise', async () => {
  const { call, start } = await open({ command: UNTIL_GO });
  const id = await start();
  expect(await call('Job')).toMatchObject({ isError: true, text: expect.stringMatching(`already running.*${id}`) });
});

test('maxAsyncTasks bounds the active and the listed tasks, and an earlier result is still read by its ID', async () => {
  const { call, start, status, finished, go } = await open({ command: UNTIL_GO, concurrency: 9 }, { maxAsyncTasks: 2 });
  const earlier = [await start(), await start()];
  expect((await call('Job')).text).toContain('All 2 task slots hold active tasks');
  go();
  await Promise.all(earlier.map(finished));
  const later = [await start(), await start()];
  await Promise.all(later.map(finished));
  expect((await call('ListPendingTasks')).text.match(/[0-9a-f]{12}/g)).toEqual(later);
  for (const id of earlier) expect(await status(id)).toMatch(/^Status: completed/);
});

test('a task and its output exist only for their caller', async () => {
  const { call, start, finished } = await open({ command: 'echo private' });
  const id = await start();
  await finished(id);
  const other = { caller: { name: 'other', roles: [] } };
  expect((await call('ReadOutput', { id })).text).toContain('private');
  expect((await call('ReadOutput', { id }, other)).isError).toBe(true);
  for (const tool of ['TaskStatus', 'CancelTask'])
    expect((await call(tool, { taskID: id }, other)).text).toMatch(/There is no task.*you are "other"/);
  for (const tool of ['ListPendingTasks', 'ListResources'])
    expect((await call(tool, {}, other)).text).not.toContain(id);
  expect((await call('TaskStatus', { taskID: '../tasks' })).text).toContain('There is no task');
});

test('a slow call becomes a task without losing a byte, and outlives its request', async () => {
  const command = `seq 1 20000; for i in {20001..20100}; do echo $i; sleep 0.015; done; ${UNTIL_GO}; seq 20101 40000`;
  const { call, finished, go, stateDir } = await open({ command, async: false }, { promoteAfterSeconds: 1 });
  const request = new AbortController();
  const id = taskIdIn((await call('Job', {}, { signal: request.signal })).text);
  request.abort();
  go();
  const all = Array.from({ length: 40_000 }, (_, index) => `${index + 1}\n`).join('');
  const text = await finished(id);
  expect(text).toContain(`Output:\n${all.slice(0, 32_768)}\n[... `);
  expect(text).toContain(`call ReadOutput with id "${id}" ...]\n${all.slice(-32_768, -1)}`);
  expect(readFileSync(filesIn(join(stateDir, 'output'))[0], 'utf8')).toBe(all);
});

test('with promoteWithProgress off, a call that asked for progress stays a call', async () => {
  const spec = { promoteAfterSeconds: 1, promoteWithProgress: false };
  const { call, go } = await open({ command: `${UNTIL_GO}; echo done`, async: false }, spec);
  expect((await call('Job', {}, { progress: ({ progress }) => progress >= 2 && go() })).text).toBe('done');
});

test('JSON and images survive as a task result', async () => {
  const outputSchema = { type: 'object', required: ['a'] };
  const json = await open({ command: 'sleep 0.2; echo \'{"a":1}\'', output: 'json', outputSchema });
  expect(
    (await json.gateway.tasks.wait(await json.start(), caller, callContext().signal)).result.structuredContent,
  ).toEqual({ a: 1 });
  const image = await open({ command: 'sleep 0.2; printf "\\xff\\x00"', output: 'image/png' });
  const { content } = await image.call('TaskStatus', { taskID: await image.start(), waitSeconds: 40 });
  expect(content[1]).toEqual({ type: 'image', mimeType: 'image/png', data: '/wA=' });
});

test('a secret is never stored, even where the command prints it in pieces', async () => {
  const command = 'key=$(cat); printf %s "${key:0:3}"; sleep 0.3; echo "${key:3}"; yes "$key" | head -n 20000';
  const { start, finished, stateDir } = await open({
    command,
    stdin: '{{key}}',
    parameters: [{ name: 'key', secret: true, allowInArguments: true }],
  });
  expect(await finished(await start({ key: 'hunter2' }))).toContain('Output:\n[secret]\n[secret]');
  expect(textIn(stateDir)).not.toMatch(/hun|ter2/);
});

test('kept output is bounded in size and age', async () => {
  const limits = { maxKeptOutputBytes: 100_000, maxKeptTotalBytes: 250_000 };
  const { call, stateDir, path } = await open({ command: 'seq 1 100000', async: false }, { limits });
  for (let round = 0; round < 4; round++)
    expect((await call('Job')).text).toContain('for the first 97.7 KiB (limits.maxKeptOutputBytes)');
  const kept = () => filesIn(join(stateDir, 'output'));
  expect(kept().map((file) => statSync(file).size)).toEqual([100_000, 100_000]);
  utimesSync(kept()[0], 0, 0);
  await openGateway(path);
  await expect.poll(kept).toHaveLength(1);
});

test('with no writable state folder, tasks work and a warning says that they will not last', async () => {
  const { start, finished, logs } = await open(
    { command: 'echo done', readOnly: true },
    { stateDir: '/dev/null/state' },
  );
  expect(logs.find(({ level }) => level === 'warn').message).toContain('tasks will not last');
  expect(await finished(await start())).toMatch(/^Status: completed\n.*Output:\ndone$/s);
});
