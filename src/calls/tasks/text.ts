import type { ToolResult } from '../../catalog/content.ts';
import { isActive, type Task, type TaskSummary, taskUri } from '../../state/task.ts';

const META_KEY = 'sysgate/task';

/** In a request's `_meta`, sets `CallContext.waitsForResult`. */
export const WAITS_FOR_RESULT_KEY = 'sysgate/waitsForResult';

/** What a program needs to know of a task that a result describes. `isHandle`: this very call became that task. */
type TaskMeta = Pick<Task, 'id' | 'status'> & { readonly isHandle?: true };

export const taskMetaOf = ({ _meta }: Pick<ToolResult, '_meta'>) => _meta?.[META_KEY] as TaskMeta | undefined;

export const elapsed = ({ createdAt, finishedAt }: TaskSummary, now: number): string =>
  `${Math.max(0, Math.round(((finishedAt ?? now) - createdAt) / 1000))} s`;

/** A task as a model reads it: in a handle, from TaskStatus, and as a resource. */
export function describeTask(task: Task, now: number, isHandle?: true): ToolResult {
  const { id, status, tool, message, exitCode, latestOutput, result } = task;
  const texts = result?.content.flatMap((item) => (item.type === 'text' ? item.text : [])) ?? [];
  const lines = [
    `Status: ${status}`,
    `Task: ${taskUri(id)}`,
    `Tool: ${tool}`,
    `Elapsed: ${elapsed(task, now)}`,
    exitCode !== undefined && `Exit code: ${exitCode}`,
    message,
    isActive(task) && `Not finished yet. For the result, call TaskStatus with taskID "${id}" and waitSeconds 30.`,
    latestOutput && `Latest output:\n${latestOutput}`,
    texts.some(Boolean) && `Output:\n${texts.join('\n')}`,
  ];
  const attachments = result?.content.filter(({ type }) => type !== 'text') ?? [];
  const meta: TaskMeta = { id, status, isHandle };
  return {
    content: [{ type: 'text', text: lines.filter(Boolean).join('\n') }, ...attachments],
    _meta: { [META_KEY]: meta },
  };
}
