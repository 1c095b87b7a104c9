import type { ToolResult } from '../catalog/content.ts';
import type { ToolContext } from '../catalog/context.ts';
import { withProgress } from '../catalog/progress.ts';
import type { MoveWork } from '../catalog/task.ts';
import type { Command, HandOver, Inheritance, Runner } from '../process/command.ts';
import { Capture, type SavedCapture } from './capture.ts';
import type { ResultFormat } from './format.ts';
import { commandResult } from './result.ts';

/** What a task's keeper reads from its stdin. It may hold secrets, so it is never written to a file. */
export interface MovedCommand<Task = object> {
  readonly task: Task;
  readonly inheritance: Inheritance;
  readonly format: ResultFormat;
  readonly capture: SavedCapture;
}

function movable(handOver: HandOver, format: ResultFormat, capture: Capture): MoveWork {
  return (argv) => {
    const heir = handOver(argv);
    if (!heir) return undefined;
    const moved = { inheritance: heir.inheritance, format, capture: capture.save() };
    return { pid: heir.pid, send: (task) => heir.send(JSON.stringify({ ...moved, task } satisfies MovedCommand)) };
  };
}

/** Runs the command whose output is a call's result. If the call becomes a task, the command outlives the gateway. */
export async function runCommand(
  runner: Runner,
  command: Command,
  format: ResultFormat,
  context: ToolContext,
): Promise<ToolResult> {
  const { activity, signal } = context;
  const capture = new Capture(format, () => activity.keepOutput());
  activity.follow(capture);
  const onStart = (handOver: HandOver) => activity.offer(movable(handOver, format, capture));
  try {
    // In the queue a task would die with the gateway. Its keeper holds no turn anyway, and maxAsyncTasks bounds those.
    const running = runner.run(command, { signal, onStart, skipsQueue: activity.isTask, ...capture.sinks });
    const outcome = await withProgress(context, () => (capture.stderr ?? capture.stdout).lastLine(), running);
    if (outcome.kind === 'exited') activity.exitCode = outcome.code;
    return await (activity.movedResult ?? commandResult(format, outcome, capture));
  } catch (error) {
    capture.finish();
    throw error;
  }
}
