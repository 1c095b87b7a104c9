import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tool } from '../../app/limits/rig.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { taskIdIn, UNTIL_GO } from '../../helpers/tasks.ts';

const MIB = 1024 * 1024;
const as = (name) => ({ caller: { name, roles: [] } });

async function open(spec = {}) {
  const stateDir = tempFolder();
  const tools = [
    tool('Print', 'yes | head -c {{bytes}}', { async: true, parameters: ['bytes'] }),
    tool('Slow', `echo begun; ${UNTIL_GO}`, { async: true, workingDir: '.' }),
  ];
  const { call } = await openGateway(configFile({ tools, stateDir, ...spec }));
  const status = async (taskID, context) => (await call('TaskStatus', { taskID, waitSeconds: 40 }, context)).text;
  async function run(bytes, context) {
    const id = taskIdIn((await call('Print', { bytes }, context)).text);
    await status(id, context);
    return id;
  }
  const bytesIn = (part) =>
    readdirSync(join(stateDir, part), { recursive: true })
      .map((name) => statSync(join(stateDir, part, name), { throwIfNoEntry: false })?.blocks ?? 0)
      .reduce((sum, blocks) => sum + 512 * blocks, 0);
  const hasOutput = async (id, context) => !(await call('ReadOutput', { id, limit: 1 }, context)).isError;
  return { call, run, status, hasOutput, bytesOnDisk: () => bytesIn('tasks') + bytesIn('output') };
}

test('an unread result outlasts more tasks than maxAsyncTasks', async () => {
  const { call, run, status } = await open({ maxAsyncTasks: 3 });
  const first = taskIdIn((await call('Print', { bytes: '2' })).text);
  await expect.poll(async () => (await call('ListPendingTasks')).text).toContain('completed');
  for (let count = 0; count < 4; count++) await run('2');
  expect((await call('ListPendingTasks')).text).not.toContain(first);
  expect(await status(first)).toMatch(/^Status: completed.*Output:\ny$/s);
});

test("long output stays within both limits, and costs neither a result nor another caller's output", async () => {
  const limits = { maxKeptOutputBytes: MIB, maxKeptTotalBytes: 4 * MIB };
  const { call, run, status, hasOutput, bytesOnDisk } = await open({ limits });
  const active = taskIdIn((await call('Slow')).text);
  const modest = await run('100000', as('modest'));
  const ids = [];
  for (let count = 0; count < 7; count++) ids.push(await run('1100000'));
  await expect.poll(bytesOnDisk).toBeLessThanOrEqual(limits.maxKeptTotalBytes);
  for (const id of ids) expect(await status(id)).toMatch(/^Status: completed/);
  expect([await hasOutput(ids[0]), await hasOutput(ids.at(-1))]).toEqual([false, true]);
  expect([await hasOutput(active), await hasOutput(modest, as('modest'))]).toEqual([true, true]);
  await call('CancelTask', { taskID: active });
});

test('where results alone fill their half of the total, the oldest of the caller who has most go', async () => {
  const { run, status } = await open({ maxAsyncTasks: 1, limits: { maxKeptTotalBytes: 300_000 } });
  const modest = await run('2', as('modest'));
  const ids = [await run('40000'), await run('40000'), await run('40000')];
  await expect.poll(() => status(ids[0])).toContain('There is no task');
  expect(await status(ids[2])).toMatch(/^Status: completed/);
  expect(await status(modest, as('modest'))).toMatch(/^Status: completed/);
});
