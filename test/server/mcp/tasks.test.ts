import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { CallToolResultSchema, CreateTaskResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test } from 'vitest';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { connectAny, startAnyServer } from '../../helpers/quick.ts';
import { envelope, gatewayWith, rawStdio, textOf, tool } from './rig.ts';

const INVALID_PARAMS = { code: -32602 };

/** A config whose Job and Slow run until `release` is called, and a way to serve it again and again. */
function machine(spec = {}) {
  const folder = tempFolder();
  const gate = join(folder, 'gate');
  const command = `echo before; until [ -e ${gate} ] || [ ! -d ${folder} ]; do sleep 0.05; done; echo after`;
  const tools = [
    { name: 'Job', description: 'Waits.', async: true, command },
    { name: 'Slow', description: 'Waits.', command },
    { name: 'Fail', description: 'Fails.', async: true, command: 'echo broken; exit 3' },
    { name: 'Quick', description: 'Answers.', command: 'echo quick' },
  ];
  const config = configFile({ stateDir: join(folder, 'state'), tools, ...spec });
  async function start(kind, { needsProcess, ...options }) {
    const server = kind.includes('stdio') ? undefined : await startAnyServer(config, { needsProcess });
    const client = await connectAny(kind, server ?? config, { needsProcess, ...options });
    const closed = server?.exited ?? new Promise((resolve) => Object.assign(client, { onclose: resolve }));
    function kill() {
      process.kill(server?.pid ?? client.transport.pid, 'SIGKILL');
      return closed;
    }
    return { client, kill };
  }
  return { start, release: () => writeFileSync(gate, '') };
}

describe.each(['http-2026', 'stdio-2026'])('the tasks extension over %s', (kind) => {
  async function open({ start }, { needsProcess = false } = {}) {
    const tasks = new TasksClientExtension();
    return { tasks, ...(await start(kind, { needsProcess, extensions: [tasks] })) };
  }
  const outcome = (tasks, { task }) => tasks.waitFor(task.taskId, { pollIntervalMs: 50 });

  test('answers, fails and cancels as the extension says', async () => {
    const { tasks } = await open(machine());
    expect(await tasks.callTool({ name: 'Quick' })).toMatchObject({ kind: 'result' });

    const failed = await outcome(tasks, await tasks.callTool({ name: 'Fail' }));
    expect(failed).toMatchObject({ status: 'completed', result: { isError: true } });
    expect(textOf(failed.result)).toContain('broken');

    const { task } = await tasks.callTool({ name: 'Job' });
    expect(await tasks.callTool({ name: 'Job' })).toMatchObject({ kind: 'result', result: { isError: true } });
    await tasks.update(task.taskId, { unasked: { action: 'accept' } });
    expect(await tasks.get(task.taskId)).toMatchObject({ status: 'working' });
    await tasks.cancel(task.taskId);
    await tasks.cancel(task.taskId);
    expect(await tasks.get(task.taskId)).toMatchObject({ status: 'cancelled' });
    await expect(tasks.get('unknown')).rejects.toMatchObject(INVALID_PARAMS);
  });

  test('gives the results of an async call and of a slow one after SIGKILL and a new start', async () => {
    const host = machine({ promoteAfterSeconds: 1 });
    const first = await open(host, { needsProcess: true });
    const calls = await Promise.all(['Job', 'Slow'].map((name) => first.tasks.callTool({ name })));
    await first.kill();
    const { tasks } = await open(host);
    for (const { task } of calls) expect(await tasks.get(task.taskId)).toMatchObject({ status: 'working' });
    host.release();
    for (const created of calls) expect(textOf((await outcome(tasks, created)).result)).toMatch(/before\nafter/);
  });
});

describe.each(['old-http', 'old-stdio'])('the tasks of 2025-11-25 over %s', (kind) => {
  async function open({ start }, { needsProcess = false } = {}) {
    const { client, kill } = await start(kind, { needsProcess, capabilities: { tasks: {} } });
    const begin = (name, args = {}) =>
      client
        .request({ method: 'tools/call', params: { name, arguments: args, task: {} } }, CreateTaskResultSchema)
        .then(({ task }) => task.taskId);
    const { tasks } = client.experimental;
    return { client, kill, tasks, begin, resultOf: (id) => tasks.getTaskResult(id, CallToolResultSchema) };
  }

  test('answers, fails, lists and cancels as that revision says', async () => {
    const { tasks, begin, resultOf } = await open(machine());
    const quick = await begin('Quick');
    const result = await resultOf(quick);
    expect(textOf(result)).toContain('quick');
    expect(result._meta).toEqual({ 'io.modelcontextprotocol/related-task': { taskId: quick } });

    const fail = await begin('Fail');
    expect(await resultOf(fail)).toMatchObject({ isError: true });
    expect((await tasks.getTask(fail)).statusMessage).toContain('broken');

    const job = await begin('Job');
    expect(await tasks.cancelTask(job)).toMatchObject({ status: 'cancelled' });
    await expect(tasks.cancelTask(job)).rejects.toMatchObject(INVALID_PARAMS);
    const listed = (await tasks.listTasks()).tasks.map(({ taskId, status }) => [taskId, status]);
    expect(Object.fromEntries(listed)).toEqual({ [quick]: 'completed', [fail]: 'failed', [job]: 'cancelled' });

    await expect(tasks.listTasks('made-up')).rejects.toMatchObject(INVALID_PARAMS);
    await expect(resultOf('unknown')).rejects.toMatchObject(INVALID_PARAMS);
    await expect(begin('Jbo')).rejects.toThrow('There is no tool');
    await expect(begin('Job', { wrong: 1 })).rejects.toThrow('wrong');
  });

  test('gives the result after SIGKILL and a new start', async () => {
    const host = machine();
    const first = await open(host, { needsProcess: true });
    await first.client.listTools();
    const { value: created } = await first.tasks.callToolStream({ name: 'Job' }).next();
    await first.kill();
    const { tasks, resultOf } = await open(host);
    const result = resultOf(created.task.taskId);
    expect(await tasks.getTask(created.task.taskId)).toMatchObject({ status: 'working' });
    host.release();
    expect(textOf(await result)).toMatch(/before\nafter/);
  });
});

describe('in this process', () => {
  const outputSchema = { type: 'object', properties: {} };
  const tools = [
    { ...tool('job', () => 'done'), async: true, outputSchema },
    { ...tool('plain', () => 'done'), outputSchema },
  ];
  async function session(rig, capabilities, caller = undefined) {
    const { request } = rawStdio(rig, caller);
    const clientInfo = { name: 'test', version: '1' };
    await request('initialize', { protocolVersion: '2025-11-25', capabilities, clientInfo });
    return request;
  }

  test.each([
    [{}, ['execution']],
    [{ tasks: {} }, ['execution']],
  ])('a client that declares %j finds %j added to an async tool', async (capabilities, added) => {
    const request = await session(gatewayWith({ tools }), capabilities);
    const [job, plain] = (await request('tools/list')).result.tools;
    expect(Object.keys(job)).toEqual(['name', 'description', 'inputSchema', ...added]);
    expect(Object.keys(plain)).toEqual(['name', 'description', 'inputSchema', 'outputSchema']);
    expect(textOf((await request('tools/call', { name: 'job' })).result)).toContain('sysgate://tasks/');
  });

  test('a 2026 client without the extension gets the text handle', async () => {
    const { request } = rawStdio(gatewayWith({ tools }));
    const { result } = await request('tools/call', { name: 'job', task: {}, _meta: envelope });
    expect(result.resultType).toBe('complete');
    const [taskId] = textOf(result).match(/(?<=sysgate:\/\/tasks\/)\w+/);
    expect((await request('tasks/get', { taskId, _meta: envelope })).error.code).toBe(-32021);
  });

  test("another caller's task does not exist", async () => {
    const rig = gatewayWith({ tools });
    const owner = await session(rig, {});
    const other = await session(rig, {}, { name: 'other', roles: [] });
    const { taskId } = (await owner('tools/call', { name: 'job', task: {} })).result.task;
    for (const method of ['tasks/get', 'tasks/result', 'tasks/cancel']) {
      expect((await other(method, { taskId })).error.message).toMatch(/no task/i);
      expect((await owner(method, { taskId: 7 })).error.message).toContain('taskId must be a string');
    }
    expect((await other('tasks/list')).result.tasks).toEqual([]);
    expect((await owner('tasks/list')).result.tasks).toHaveLength(1);
  });
});
