import { textOf } from '../../catalog/content.ts';
import type { Caller } from '../../catalog/context.ts';
import type { Resource, ResourceSource } from '../../catalog/resource.ts';
import type { TaskStore } from '../../state/stores.ts';
import { isActive, isTaskUri, type Task, type TaskSummary, taskUri } from '../../state/task.ts';
import { watchUntil } from '../../state/watching.ts';
import type { TaskRegistry } from './registry.ts';
import { describeTask } from './text.ts';

/** A task that has been removed has changed too. */
const fingerprint = (task: Partial<Task> = {}) => JSON.stringify([task.status, task.message, task.latestOutput || '']);

function watchTask(store: TaskStore, first: TaskSummary, onChange: () => void): () => void {
  const watching = new AbortController();
  let last = fingerprint(first);
  const look = async () => {
    const task = await store.get(first.id);
    if (fingerprint(task) !== last) onChange();
    last = fingerprint(task);
    return task && isActive(task) ? undefined : 'finished';
  };
  if (isActive(first)) watchUntil(store, first.id, watching.signal, look).catch(onChange);
  return () => watching.abort();
}

/** Each of the caller's tasks as a resource. */
export function taskResources(tasks: TaskRegistry): ResourceSource {
  function resourceOf(task: TaskSummary, caller: Caller, uri = taskUri(task.id)): Resource {
    return {
      uri,
      name: `${task.tool} task`,
      description: `A run of ${task.tool}.`,
      mimeType: 'text/plain',
      read: async () => ({
        uri,
        mimeType: 'text/plain',
        text: textOf(describeTask(await tasks.get(task.id, caller), tasks.now())),
      }),
      watch: (onChange) => watchTask(tasks.stores.tasks, task, onChange),
    };
  }

  return {
    async *list({ caller }, after = '') {
      const later = (await tasks.list(caller)).filter(({ id }) => taskUri(id) > after);
      for (const task of later.sort((a, b) => (a.id < b.id ? -1 : 1))) yield resourceOf(task, caller);
    },
    find: async (uri, { caller }) =>
      isTaskUri(uri) ? resourceOf(await tasks.get(uri, caller), caller, uri) : undefined,
  };
}
