// The task's side of a cancellation that cannot be delivered at once. The job is the test's own, so that the test decides
// when a stop arrives. The ssh suites have a real host that is out of reach.
import { expect, onTestFinished, test, vi } from 'vitest';
import { TaskRegistry } from '../../../src/calls/tasks/registry.ts';
import { errorResult, textResult } from '../../../src/catalog/content.ts';
import { DEFAULT_LIMITS } from '../../../src/config/limits.ts';
import { createStateFolder } from '../../../src/state/files/folder.ts';
import { FileStores } from '../../../src/state/files/index.ts';
import { tool } from '../../app/limits/rig.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { taskIdIn } from '../../helpers/tasks.ts';
import { newTask } from '../../state/contract.ts';

const ops = { name: 'ops', roles: [] };

function distantJob() {
  const job = { latest: () => '', stop: vi.fn(), detach: async () => ({ kind: 'distant' }) };
  job.result = new Promise((resolve) => (job.end = resolve));
  return job;
}

async function startGateway(stateDir, jobToFind = undefined) {
  createStateFolder(stateDir);
  const stores = new FileStores(stateDir, DEFAULT_LIMITS);
  const jobs = { canAttach: () => true, attach: async () => jobToFind };
  const registry = new TaskRegistry({
    stores,
    jobs,
    report() {},
    maxAsyncTasks: 9,
    limits: DEFAULT_LIMITS,
    log: console,
  });
  const close = () => registry.close().then(() => stores.close());
  onTestFinished(close);
  await registry.start();
  return { registry, close, status: async (id) => (await registry.get(id, ops)).status };
}

async function startAndCancel({ registry }) {
  const [task, job] = [newTask(), distantJob()];
  const owned = await registry.add(task, () => {});
  await owned.detach(job);
  void job.result.then((end) => registry.finish(owned, end, () => {}));
  const cancelled = registry.cancel(task.id, ops);
  await expect.poll(() => job.stop).toHaveBeenCalled();
  return { id: task.id, job, cancelled };
}

test('a task reads as stopping until its job has ended, and the next gateway delivers the cancellation', async () => {
  const stateDir = tempFolder();
  const first = await startGateway(stateDir);
  const { id, cancelled } = await startAndCancel(first);
  expect(await cancelled).toMatchObject({
    status: 'stopping',
    message: expect.stringContaining('may still be at work'),
  });
  await expect(first.registry.add(newTask(), () => {}, 1)).rejects.toThrow('Job is still stopping');
  await first.close();

  const job = distantJob();
  const { status } = await startGateway(stateDir, job);
  await expect.poll(() => job.stop).toHaveBeenCalled();
  expect(await status(id)).toBe('stopping');
  job.end({ result: errorResult('The command was cancelled.') });
  await expect.poll(() => status(id)).toBe('cancelled');
});

test.each([
  ['completed', 'finished its work first', { result: textResult('done') }],
  ['failed', 'has an outcome that is not known', { result: errorResult('not known'), isUnknown: true }],
])('a cancelled task reads as %s if it %s', async (status, _, end) => {
  const { job, cancelled } = await startAndCancel(await startGateway(tempFolder()));
  job.end(end);
  expect(await cancelled).toMatchObject({ status, result: end.result });
  expect((await cancelled).isUnknown).toBe(end.isUnknown);
});

test('a second call of an async tool is told that the first waits for approval', async () => {
  const tools = [tool('Deploy', 'echo {{tag}}', { async: true, confirm: true, parameters: ['tag'] })];
  const { call } = await openGateway(configFile({ tools }));
  const id = taskIdIn((await call('Deploy', { tag: 'one' })).text);
  const { text } = await call('Deploy', { tag: 'two' });
  expect(text).toMatch(new RegExp(`an earlier call waits for approval.*${id}`));
  expect(text).not.toMatch(/already running|approvals\.via/);
});
