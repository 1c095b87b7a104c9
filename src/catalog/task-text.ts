import type { ToolResult } from './content.ts';
import { isActive, type Task, taskUri } from './task.ts';

export const elapsed = ({ createdAt, finishedAt = Date.now() }: Task): string =>
  `${Math.max(0, Math.round((finishedAt - createdAt) / 1000))} s`;

/** A task as a model reads it: in a handle, from TaskStatus, and as a resource. */
export function describeTask(task: Task): ToolResult {
  const { id, status, tool, message, exitCode, latestOutput, result } = task;
  const texts = result?.content.flatMap((item) => (item.type === 'text' ? item.text : [])) ?? [];
  const lines = [
    `Status: ${status}`,
    `Task: ${taskUri(id)}`,
    `Tool: ${tool}`,
    `Elapsed: ${elapsed(task)}`,
    exitCode !== undefined && `Exit code: ${exitCode}`,
    message,
    isActive(task) && `Not finished yet. For the result, call TaskStatus with taskID "${id}" and waitSeconds 30.`,
    latestOutput && `Latest output:\n${latestOutput}`,
    texts.some(Boolean) && `Output:\n${texts.join('\n')}`,
  ];
  const attachments = result?.content.filter(({ type }) => type !== 'text') ?? [];
  return { content: [{ type: 'text', text: lines.filter(Boolean).join('\n') }, ...attachments] };
}
