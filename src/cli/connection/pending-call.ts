import { waysToAnswerOf } from '../../calls/approvals/waiting-channel.ts';
import { wordWaysToAnswer } from '../../calls/approvals/wording.ts';
import { taskMetaOf } from '../../calls/tasks/text.ts';
import { isActive, isTaskId } from '../../state/task.ts';
import { escapeControls } from '../../support/quoting.ts';
import type { CallResult, Connection } from './types.ts';

const WAIT_SECONDS = 30;
const CANCEL_MS = 10_000;

/** Calls a tool. If the call waits for approval it stays to the end, since only then is the exit code known. */
export async function callToTheEnd(
  connection: Connection,
  { name, args }: { name: string; args: Record<string, unknown> },
  signal: AbortSignal,
): Promise<CallResult> {
  let result = await connection.callTool(name, args);
  const task = taskMetaOf(result);
  if (!task?.isHandle || task.status !== 'pending' || !isTaskId(task.id)) return result;

  const taskID = task.id;
  const ways = waysToAnswerOf(result);
  const action = ways ? wordWaysToAnswer(taskID, ways) : `answer for task ${taskID}`;
  process.stderr.write(`Waiting for a person to ${escapeControls(action)}. Ctrl-C cancels the call.\n`);
  try {
    while (!signal.aborted && isActive(taskMetaOf(result) ?? { status: 'failed' })) {
      result = await connection.callTool('TaskStatus', { taskID, waitSeconds: WAIT_SECONDS });
    }
  } finally {
    if (signal.aborted) result = await connection.callTool('CancelTask', { taskID }, AbortSignal.timeout(CANCEL_MS));
  }
  return { ...result, isError: taskMetaOf(result)?.status !== 'completed' };
}
