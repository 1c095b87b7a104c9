import type { ClientCapabilities, Server, ServerCapabilities, StandardSchemaV1 } from '@modelcontextprotocol/server';
import type { TaskRegistry } from '../../calls/tasks/registry.ts';
import type { ToolResult } from '../../catalog/content.ts';
import type { Task, TaskSummary } from '../../state/task.ts';
import type { ServingOptions } from './options.ts';

export const POLL_INTERVAL_MS = 1000;

/** What a revision of MCP makes of the task registry. */
export interface TaskProtocol {
  readonly capabilities: ServerCapabilities;
  /** Whether a client with these capabilities knows this revision's tasks. */
  isDeclaredBy(capabilities: ClientCapabilities | undefined): boolean;
  /** Registers the `tasks/*` methods. */
  setHandlers(server: Server, options: ServingOptions): void;
  /** The answer to a call that has become a task. */
  created(task: Task, tasks: TaskRegistry): ToolResult;
}

export const commonFields = ({ id, createdAt, finishedAt = createdAt }: TaskSummary) => ({
  taskId: id,
  createdAt: new Date(createdAt).toISOString(),
  lastUpdatedAt: new Date(finishedAt).toISOString(),
});

/** MCP counts a task's life from its creation, and the registry from its end. */
export const lifetimeMs = ({ createdAt, finishedAt }: TaskSummary, tasks: TaskRegistry): number =>
  Math.round((finishedAt ?? tasks.now()) - createdAt + tasks.retentionSeconds * 1000);

function paramsSchema<Params>(faultOf: (params: Record<string, unknown>) => string | undefined) {
  const validate = (value: unknown) => {
    const message = faultOf(Object(value));
    return message ? { issues: [{ message }] } : { value: value as Params };
  };
  const params: StandardSchemaV1<unknown, Params> = { '~standard': { version: 1, vendor: 'sysgate', validate } };
  return { params };
}

export const NAMES_A_TASK = paramsSchema<{ taskId: string }>(({ taskId }) =>
  typeof taskId === 'string' ? undefined : 'taskId must be a string, the ID that the call returned.',
);

export const HAS_NO_CURSOR = paramsSchema<object>(({ cursor }) =>
  cursor === undefined ? undefined : 'All tasks come on one page. Leave out the cursor.',
);
