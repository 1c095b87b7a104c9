import { UserError } from '../../support/errors.ts';
import { shellWord } from '../../support/quoting.ts';
import { timerMs } from '../../support/units.ts';
import type { ApprovalChannel, ApprovalPrompt } from './channel.ts';
import type { ApprovalStore, WaitingChannel } from './store.ts';

const MAX_REQUEST_LENGTH = 1_000_000;

/** How things stand for a call that is about to wait. */
export interface WaitingRoom {
  readonly store: ApprovalStore;
  /** The channels that can answer it. */
  readonly via: readonly WaitingChannel[];
  /** Why each of the others cannot. */
  readonly obstacles: Readonly<Partial<Record<WaitingChannel, string>>>;
  readonly configFile: string;
  /** Its page in the console, if there is one. */
  linkTo(id: string): string | undefined;
  /** Called once it can be answered. */
  announce(id: string, notice: ApprovalPrompt['notice']): void;
}

/** What the model is told, to pass on. */
function howToAnswer({ via, configFile, linkTo }: WaitingRoom, id: string, secondPerson: boolean): string {
  const link = via.includes('web') ? linkTo(id) : undefined;
  const ways = [
    link && `open ${link}`,
    via.includes('cli') &&
      `run \`sysgate approve ${id} --config ${shellWord(configFile)}\` (or \`sysgate deny\`) on the server's machine`,
    via.includes('web') && !link && `run \`sysgate approve ${id} --server ADDRESS\` with their own token`,
  ];
  const who = secondPerson ? 'Someone other than the user must' : 'Ask the user to';
  return `${who} ${ways.filter(Boolean).join(', or ')}. Never ${link ? 'do' : 'run'} it yourself.`;
}

/** The ways that `howToAnswer` put in a handle, without the words for the model. Only the server knows which work. */
export const waysToAnswerIn = (handle: string): string | undefined =>
  / (?:user must|Ask the user to) (.+)\. Never \w+ it yourself\./.exec(handle)?.[1];

/** Holds the call as a pending task until a person answers. `web` and `cli` share the one request. */
export function waitingChannel(name: WaitingChannel, enter: () => WaitingRoom): ApprovalChannel {
  return {
    name,
    maxLength: MAX_REQUEST_LENGTH,
    knowsApprover: true,
    async ask({ text, notice, timeoutSeconds, secondPerson }, { call, signal }) {
      const room = enter();
      const { store, via, obstacles } = room;
      if (obstacles[name]) throw new UserError(obstacles[name]);
      const { id } = call;
      const reason = `Not run yet: it needs a person's approval within ${timeoutSeconds} s. ${howToAnswer(room, id, secondPerson)}`;
      await call.becomeTask(reason);
      const expiresAt = Date.now() + timeoutSeconds * 1000;
      await store.open({ id, text, expiresAt, terms: { via, secondPerson } });
      room.announce(id, notice);
      // A timer ignores a clock that is set back, and the date counts the time that the machine was asleep.
      const deadline = AbortSignal.timeout(Math.ceil(timerMs(timeoutSeconds)));
      const answer = await call.awaitPerson(reason, store.wait(id, AbortSignal.any([signal, deadline])));
      if (deadline.aborted || Date.now() > expiresAt) return 'timeout';
      return answer ?? 'cancelled';
    },
  };
}
