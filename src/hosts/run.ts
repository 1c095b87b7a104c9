import type { ToolResult } from '../catalog/content.ts';
import type { Job, JobEnd } from '../catalog/job.ts';
import { withProgress } from '../catalog/progress.ts';
import type { ToolContext } from '../catalog/tool.ts';
import type { Capture } from '../output/capture.ts';
import type { ResultFormat } from '../output/format.ts';
import type { Command } from '../process/command.ts';
import { shortened } from '../support/quoting.ts';
import { CommandJob } from './command-job.ts';
import type { Host } from './host.ts';

const MAX_STATUS_LENGTH = 200;

/** Runs the command whose output is a call's result. If the call becomes a task, the command outlives the gateway. */
export function runCommand(
  host: Host,
  command: Command,
  format: ResultFormat,
  context: ToolContext,
): Promise<ToolResult> {
  const { call, caller } = context;
  const job = CommandJob.start(host, {
    command,
    format,
    caller: caller.name,
    keepOutput: () => call.keepOutput(),
    // Tasks skip the queue: a queued command has no process yet, so a restart would lose it. maxAsyncTasks bounds them.
    skipsQueue: call.isTask && !call.isClientsTask,
    holdsTurn: call.isClientsTask,
  });
  return followJob(job, context);
}

/** Makes `job` the call's work, with its last line as the progress. */
export function followJob(job: Job, context: ToolContext): Promise<ToolResult> {
  const lastLine = () =>
    shortened(
      job
        .latest()
        .trimEnd()
        .split(/[\r\n]/)
        .at(-1) ?? '',
      MAX_STATUS_LENGTH,
    );
  return withProgress(context, lastLine, context.call.follow(job));
}

/** A job that cannot outlive the gateway, for work that stops by itself when its call's signal aborts. */
export const attachedJob = (capture: Capture, result: Promise<JobEnd>): Job => ({
  result,
  latest: () => capture.latest(),
  stop() {},
  detach: async () => void capture.keep(),
});
