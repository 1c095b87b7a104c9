// A task's end is in its gateway's memory before it is in the store. A real store is slow or full only by chance, so
// this one's writes are held up or refused by the test.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { TaskRegistry } from '../../../src/calls/tasks/registry.ts';
import { textResult } from '../../../src/catalog/content.ts';
import { memoryStores } from '../../../src/state/memory/index.ts';
import { newTask } from '../../state/contract.ts';

const stop = () => {};

async function openRegistry(stores) {
  const registry = new TaskRegistry({ stores, maxAsyncTasks: 20, limits: { retentionSeconds: 60 }, log: console });
  onTestFinished(() => registry.close());
  return registry;
}

/** Starts a task and ends it. The store takes the end once `beforeWrite` has resolved. */
async function endTask(beforeWrite) {
  const stores = memoryStores();
  const update = stores.tasks.update.bind(stores.tasks);
  stores.tasks.update = (...args) => beforeWrite().then(() => update(...args));
  const registry = await openRegistry(stores);
  const task = newTask();
  const owned = await registry.add(task, stop, 1);
  void registry.finish(owned, { result: textResult('done') }, () => {});
  await expect.poll(() => owned.task.status).toBe('completed');
  const status = async () => (await registry.get(task.id, { name: task.caller })).status;
  return { registry, status, storedStatus: async () => (await stores.tasks.get(task.id)).status };
}

test('an end is shown only once other gateways can see it too', async () => {
  let write;
  const { status, storedStatus } = await endTask(() => new Promise((resolve) => (write = resolve)));
  const seen = status().then(async (shown) => [shown, await storedStatus()]);
  await nextTurn();
  write();
  expect(await seen).toEqual(['completed', 'completed']);
});

test('a task whose end cannot be stored does not keep its tool from running again', async () => {
  const { registry, status, storedStatus } = await endTask(() => Promise.reject(new Error('ENOSPC')));
  expect([await status(), await storedStatus()]).toEqual(['completed', 'running']);
  const next = await registry.add(newTask(), stop, 1);
  expect(next.task.status).toBe('running');
  await registry.finish(next, { result: textResult('done') }, () => {});
});
