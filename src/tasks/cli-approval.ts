import { setTimeout as sleep } from 'node:timers/promises';
import type { ApprovalChannel, Verdict } from '../catalog/approval/channel.ts';
import { MAX_REQUEST_LENGTH, RequestFile, type WrittenRequest } from '../state/files/approvals.ts';
import { UserError } from '../support/errors.ts';
import { shellWord } from '../support/quoting.ts';

const POLL_MS = 100;

async function awaitAnswer(folder: string, request: WrittenRequest, signal: AbortSignal): Promise<Verdict> {
  const file = RequestFile.create(folder, request);
  try {
    while (!signal.aborted && Date.now() < request.expiresAt) {
      const answer = (['denied', 'approved'] as const).find((stage) => file.isAt(stage));
      if (answer) {
        const isAsWritten = file.read(answer)?.text === request.text;
        // A yes to other words than ours is no yes.
        if (!isAsWritten && file.isAt(answer)) return 'cancelled';
        if (isAsWritten && file.move(answer, 'taken')) return answer;
      }
      await sleep(POLL_MS, undefined, { signal }).catch(() => {});
    }
    return signal.aborted ? 'cancelled' : 'timeout';
  } finally {
    file.withdraw();
  }
}

/** Holds the call as a pending task until a person runs `sysgate approve` or `sysgate deny`. */
export function cliChannel(
  registry: { folderOf(id: string): string | undefined },
  configFile: string,
): ApprovalChannel {
  return {
    name: 'cli',
    maxLength: MAX_REQUEST_LENGTH,
    async ask({ text, timeoutSeconds }, context) {
      const { activity } = context;
      const folder = registry.folderOf(activity.id);
      if (!folder) throw new UserError('there is no state folder; set stateDir to one that the server can write');
      const operands = `${activity.id} --config ${shellWord(configFile)}`;
      const reason =
        `Not run yet: it needs a person's approval within ${timeoutSeconds} s. Ask the user to run ` +
        `\`sysgate approve ${operands}\` (or \`sysgate deny\`) on the server's machine. Never run it yourself.`;
      // The task is pending from its first moment, so that its handle carries the reason.
      return activity.pending(reason, async () => {
        await activity.becomeTask();
        return awaitAnswer(folder, { text, expiresAt: Date.now() + timeoutSeconds * 1000 }, context.signal);
      });
    },
  };
}
