import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  MissingRequiredClientCapabilityError,
  ProtocolErrorCode,
  type Result,
} from '@modelcontextprotocol/server';
import type { TaskRegistry } from '../../calls/tasks/registry.ts';
import { isActive, type Task } from '../../state/task.ts';
import { toProtocolError } from './errors.ts';
import { commonFields, lifetimeMs, NAMES_A_TASK, POLL_INTERVAL_MS, type TaskProtocol } from './task-protocol.ts';

const EXTENSION = 'io.modelcontextprotocol/tasks';

const CAPABILITIES = { extensions: { [EXTENSION]: {} } };

const isDeclaredBy = (capabilities?: ClientCapabilities) => capabilities?.extensions?.[EXTENSION] !== undefined;

const describe = (task: Task, tasks: TaskRegistry) => ({
  ...commonFields(task),
  status: 'working',
  statusMessage: task.message,
  ttlMs: lifetimeMs(task, tasks),
  pollIntervalMs: POLL_INTERVAL_MS,
});

/** Here `failed` means a protocol error. A tool's own failure is a completed task whose result says `isError`. */
function outcomeOf(task: Task) {
  if (isActive(task)) return {};
  if (task.status === 'cancelled') return { status: 'cancelled' };
  if (task.result) return { status: 'completed', result: { resultType: 'complete', ...task.result } };
  return { status: 'failed', error: { code: ProtocolErrorCode.InternalError, message: 'The task left no result.' } };
}

/** The tasks extension of 2026-07-28. The SDK's own wants to create tasks itself, before the pipeline has run. */
export const modernTasks: TaskProtocol = {
  capabilities: CAPABILITIES,
  isDeclaredBy,

  created: (task, tasks) => ({ resultType: 'task', ...describe(task, tasks), content: [] }),

  setHandlers(server, { gateway: { tasks, taskRequests }, caller, log }) {
    function serve(method: string, work: (id: string) => Promise<Result>) {
      server.setRequestHandler(method, NAMES_A_TASK, async ({ taskId }, { mcpReq }) => {
        const envelope: Record<string, unknown> | undefined = mcpReq.envelope;
        if (!isDeclaredBy(envelope?.[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined)) {
          throw new MissingRequiredClientCapabilityError(
            { requiredCapabilities: CAPABILITIES },
            `${method} needs the extension ${EXTENSION}. Declare it, or call the tool TaskStatus or CancelTask.`,
          );
        }
        try {
          await taskRequests.count(caller);
          return await work(taskId);
        } catch (error) {
          throw toProtocolError(error, log);
        }
      });
    }

    serve('tasks/get', (id) =>
      tasks.get(id, caller).then((task) => ({ ...describe(task, tasks), ...outcomeOf(task) })),
    );
    serve('tasks/cancel', (id) => taskRequests.cancel(id, caller).then(() => ({})));
    // A task never asks the client anything, and answers that nothing waits for are to be ignored.
    serve('tasks/update', (id) => tasks.get(id, caller).then(() => ({})));
  },
};
