import { printable } from '../output.ts';
import type { CallResult, Connection } from './types.ts';

const WAIT_SECONDS = 30;
const CANCEL_MS = 10_000;
/** These describe some other call's task. */
const TASK_TOOLS = ['TaskStatus', 'CancelTask'];

function taskIn({ content: [first] }: CallResult) {
  const text = first?.type === 'text' ? first.text : '';
  const [, status, id] = /^Status: (\w+)\nTask: sysgate:\/\/tasks\/(\w+)\n/.exec(text) ?? [];
  return { status, id, text };
}

/** Calls a tool. If the call waits for approval it stays to the end, since only then is the exit code known. */
export async function callToTheEnd(
  connection: Connection,
  name: string,
  args: Record<string, unknown>,
  signal: AbortSignal,
): Promise<CallResult> {
  let result = await connection.callTool(name, args);
  const { status, id: taskID, text } = taskIn(result);
  if (status !== 'pending' || TASK_TOOLS.includes(name)) return result;

  const [command = `\`sysgate approve ${taskID}\``] = /`sysgate approve .*?`/.exec(text) ?? [];
  process.stderr.write(`Waiting for a person to run ${printable(command)}. Ctrl-C cancels the call.\n`);
  try {
    while (!signal.aborted && ['pending', 'running'].includes(taskIn(result).status ?? '')) {
      result = await connection.callTool('TaskStatus', { taskID, waitSeconds: WAIT_SECONDS });
    }
  } finally {
    if (signal.aborted) result = await connection.callTool('CancelTask', { taskID }, AbortSignal.timeout(CANCEL_MS));
  }
  return { ...result, isError: taskIn(result).status !== 'completed' };
}
