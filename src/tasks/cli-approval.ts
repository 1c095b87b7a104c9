import type { ApprovalChannel } from '../catalog/approval/channel.ts';
import type { ApprovalStore } from '../state/stores.ts';
import { UserError } from '../support/errors.ts';
import { shellWord } from '../support/quoting.ts';
import { timerMs } from '../support/units.ts';

const MAX_REQUEST_LENGTH = 1_000_000;

/** Holds the call as a pending task until a person runs `sysgate approve` or `sysgate deny`. */
export function cliChannel(store: ApprovalStore | undefined, configFile: string): ApprovalChannel {
  return {
    name: 'cli',
    maxLength: MAX_REQUEST_LENGTH,
    async ask({ text, timeoutSeconds }, { call, signal }) {
      if (!store) throw new UserError('there is no state folder; set stateDir to one that the server can write');
      const { id } = call;
      const reason =
        `Not run yet: it needs a person's approval within ${timeoutSeconds} s. Ask the user to run ` +
        `\`sysgate approve ${id} --config ${shellWord(configFile)}\` (or \`sysgate deny\`) on the server's machine. ` +
        'Never run it yourself.';
      await call.becomeTask(reason);
      const expiresAt = Date.now() + timeoutSeconds * 1000;
      await store.open({ id, text, expiresAt });
      // A timer ignores a clock that is set back, and the date counts the time that the machine was asleep.
      const deadline = AbortSignal.timeout(Math.ceil(timerMs(timeoutSeconds)));
      const answer = await call.awaitPerson(reason, store.wait(id, AbortSignal.any([signal, deadline])));
      if (deadline.aborted || Date.now() > expiresAt) return 'timeout';
      return answer ?? 'cancelled';
    },
  };
}
