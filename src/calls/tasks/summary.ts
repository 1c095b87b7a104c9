import { textOf } from '../../catalog/content.ts';
import { boundText } from '../../support/bounded-output.ts';
import type { Task, TaskSummary } from './task.ts';

const MAX_FAILURE_BYTES = 500;

export function summaryOf({ id, tool, caller, status, message, result, createdAt, finishedAt }: Task): TaskSummary {
  const failure = status === 'failed' ? boundText(textOf(result), MAX_FAILURE_BYTES) : undefined;
  return { id, tool, caller, status, message, failure, createdAt, finishedAt };
}

export const oldestFirst = (a: { createdAt: number }, b: { createdAt: number }): number => a.createdAt - b.createdAt;
