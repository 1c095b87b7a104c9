import { textOf } from '../catalog/content.ts';
import type { Caller } from '../catalog/context.ts';
import type { Resource, ResourceSource } from '../catalog/resource.ts';
import { isActive, isTaskUri, type Task, type Tasks, taskUri } from '../catalog/task.ts';
import { describeTask } from '../catalog/task-text.ts';

const WATCH_MS = 250;

const fingerprint = (task: Task) => JSON.stringify([task.status, task.message, task.latestOutput]);

function watchTask(first: Task, read: () => Task, onChange: () => void): () => void {
  let last = first;
  const timer = setInterval(() => {
    try {
      const task = isActive(last) ? read() : last;
      if (fingerprint(task) !== fingerprint(last)) onChange();
      last = task;
      if (!isActive(task)) clearInterval(timer);
    } catch {
      // It finished and was evicted between two looks.
      clearInterval(timer);
      onChange();
    }
  }, WATCH_MS).unref();
  return () => clearInterval(timer);
}

/** Each of the caller's tasks as a resource. */
export function taskResources(tasks: Tasks): ResourceSource {
  function resourceOf(task: Task, caller: Caller, uri = taskUri(task.id)): Resource {
    const read = () => tasks.get(task.id, caller);
    return {
      uri,
      name: `${task.tool} task`,
      description: `A run of ${task.tool}.`,
      mimeType: 'text/plain',
      read: async () => ({ uri, mimeType: 'text/plain', text: textOf(describeTask(read())) }),
      watch: (onChange) => watchTask(task, read, onChange),
    };
  }

  return {
    list: ({ caller }, after = '') =>
      tasks
        .list(caller)
        .map((task) => resourceOf(task, caller))
        .filter(({ uri }) => uri > after)
        .sort((a, b) => (a.uri < b.uri ? -1 : 1)),
    find: async (uri, { caller }) => (isTaskUri(uri) ? resourceOf(tasks.get(uri, caller), caller, uri) : undefined),
  };
}
