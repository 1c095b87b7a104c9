import type { JobEnd } from '../../catalog/job.ts';
import { withProgress } from '../../catalog/progress.ts';
import { defineTool } from '../../catalog/tool.ts';
import type { SudoOptions } from '../../config/types.ts';
import { attachedJob } from '../../hosts/run.ts';
import { Dialogs } from '../../linux/dialogs/index.ts';
import { graphicalEnvironment } from '../../linux/graphical-environment.ts';
import { summarizeFailure } from '../../linux/privilege/failure.ts';
import { runPrivileged } from '../../linux/privilege/run.ts';
import type { Ending, PrivilegedCommand } from '../../linux/privilege/types.ts';
import { Capture } from '../../output/capture.ts';
import { streamsFormat, streamsResult } from '../../output/streams.ts';
import { cleanEnvironment } from '../../process/environment.ts';
import type { ToolsetContext } from '../toolset.ts';
import { DesktopPerson } from './person.ts';
import { checkUsage, parameters, requestFrom } from './request.ts';

const NAME = 'sudo_execute';
const STDERR_TAIL_BYTES = 4096;

/** Nothing for a timeout. */
function exitCodeOf(ending: Ending): number | undefined {
  if (ending.kind === 'timedOut' || ending.kind === 'unanswered') return undefined;
  return 'code' in ending ? ending.code : 1;
}

/** su passes its environment on, and one user's session is no use to another. */
function environmentFor({ method }: PrivilegedCommand, session: Record<string, string>) {
  return method === 'su' ? cleanEnvironment() : session;
}

export function sudoExecute({ options, config, runner, drivers }: ToolsetContext<SudoOptions>) {
  return defineTool({
    name: NAME,
    description:
      'Run a command as root (sudo, administrator) or as another user, to install packages, restart services or ' +
      'change system files. The user types the password in a desktop dialog; never ask for it yourself.',
    annotations: { destructiveHint: true, openWorldHint: true },
    boundsOwnOutput: true,
    parameters,
    beforeApproval: async (args) => void checkUsage(args),
    async run(args, context) {
      const { call, signal, caller } = context;
      const request = await requestFrom(args, runner, signal);
      const env = environmentFor(request, await graphicalEnvironment(runner, signal));
      const format = streamsFormat(NAME, request.timeoutSeconds, config.limits.maxOutputBytes);
      const capture = new Capture(format, () => call.keepOutput());
      const { stdout, stderr = stdout } = capture.sinks;
      const person = new DesktopPerson(request, {
        ...options,
        dialogs: drivers.one(Dialogs, () => new Dialogs(runner)),
        backend: config.builtins.dialogs?.options.backend,
        context,
        onNestedPassword: (password) => capture.hide(password),
      });

      async function execute(): Promise<JobEnd> {
        await person.announce();
        let ending: Ending;
        try {
          const running = runPrivileged(request, person, { runner, env, signal, caller, stdout, stderr });
          ending = await withProgress(context, () => capture.stdout.lastLine(), running);
          if ('complaint' in ending) stderr(Buffer.from(ending.complaint));
        } finally {
          capture.finish();
        }

        const failure = summarizeFailure(ending, capture.stderr?.latest(STDERR_TAIL_BYTES) ?? '', request);
        const cancelled = failure?.type === 'cancelled';
        if (failure && !cancelled && args.notify_on_error) await person.reportFailure(failure);
        const exitCode = exitCodeOf(ending);
        const fields = { cancelled, method_used: request.method, run_as: request.user, error_summary: failure };
        return { result: streamsResult({ ...format, fields }, exitCode, capture), exitCode };
      }
      return call.follow(attachedJob(capture, execute()));
    },
  });
}
