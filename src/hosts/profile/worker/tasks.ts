import type { Tasks } from '../../../calls/tasks/tasks.ts';
import type { KeptOutput } from '../../../catalog/job.ts';

const notHere = () => Promise.reject(new Error('Only the gateway knows of tasks.'));

/** What a call in a worker has in place of the task registry. Becoming a task there only means keeping all output. */
export function tasksOfOneCall(kept: KeptOutput): Tasks {
  return {
    retentionSeconds: 0,
    keepOutput: () => kept,
    adopt: async (task) => ({
      update: async () => {},
      detach: async (job) => (await job.detach(task)) !== undefined,
      finish: async () => {},
    }),
    list: notHere,
    get: notHere,
    wait: notHere,
    cancel: notHere,
  };
}
