import type { WayToAnswer } from '../../catalog/approval.ts';
import type { ToolResult } from '../../catalog/content.ts';
import type { ApprovalStore, WaitingApproval, WaitingChannel } from '../../state/approvals.ts';
import { UserError } from '../../support/errors.ts';
import { timerMs } from '../../support/units.ts';
import type { ApprovalChannel } from './channel.ts';
import { wordWaysToAnswer } from './wording.ts';

const MAX_REQUEST_LENGTH = 1_000_000;
const CLOCK_CHECK_MS = 1000;
const META_KEY = 'sysgate/approval';

/** Where a call would wait now, and who could answer it there. */
export interface WaitingPlace {
  readonly store: ApprovalStore;
  /** The channels that can answer. */
  readonly via: readonly WaitingChannel[];
  /** Why each of the others cannot. */
  readonly obstacles: Readonly<Partial<Record<WaitingChannel, string>>>;
  waysToAnswer(id: string): WayToAnswer[];
  /** Called once the request can be answered. */
  announce(waiting: WaitingApproval): void;
}

/** A waiting call's handle tells a program, as well as the model, where to answer. */
export const withWaysToAnswer = (handle: ToolResult, ways: readonly WayToAnswer[] | undefined): ToolResult =>
  ways ? { ...handle, _meta: { ...handle._meta, [META_KEY]: ways } } : handle;

export const waysToAnswerOf = ({ _meta }: Pick<ToolResult, '_meta'>) => _meta?.[META_KEY] as WayToAnswer[] | undefined;

/** What the model is told, to pass on. */
function howToAnswer(id: string, ways: readonly WayToAnswer[], secondPerson: boolean): string {
  const who = secondPerson ? 'Someone other than the user must' : 'Ask the user to';
  const verb = ways.some(({ at }) => at === 'page') ? 'do' : 'run';
  return `${who} ${wordWaysToAnswer(id, ways)}. Never ${verb} it yourself.`;
}

/** A timer ignores a clock that is set back, and the date counts the time that the machine was asleep. */
function deadlineFor(seconds: number): { signal: AbortSignal; clear(): void } {
  const expiresAt = Date.now() + seconds * 1000;
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), timerMs(seconds)).unref();
  const clockCheck = setInterval(() => Date.now() > expiresAt && controller.abort(), CLOCK_CHECK_MS).unref();
  return {
    signal: controller.signal,
    clear() {
      clearTimeout(timer);
      clearInterval(clockCheck);
    },
  };
}

/** Holds the call as a pending task until a person answers. `web` and `cli` share the one request. */
export function waitingChannel(name: WaitingChannel, currentPlace: () => WaitingPlace): ApprovalChannel {
  return {
    name,
    maxLength: MAX_REQUEST_LENGTH,
    knowsApprover: true,
    async ask({ request, timeoutSeconds, secondPerson }, { call, signal }) {
      const { store, via, obstacles, waysToAnswer, announce } = currentPlace();
      if (obstacles[name]) throw new UserError(obstacles[name]);
      const { id } = call;
      const ways = waysToAnswer(id);
      const reason = `Not run yet: it needs a person's approval within ${timeoutSeconds} s. ${howToAnswer(id, ways, secondPerson)}`;
      call.waysToAnswer = ways;
      await call.becomeTask(reason);
      const createdAt = store.now?.() ?? Date.now();
      const waiting = { id, request, via, secondPerson, createdAt, expiresAt: createdAt + timeoutSeconds * 1000 };
      await store.open(waiting);
      announce(waiting);
      const deadline = deadlineFor(timeoutSeconds);
      const answering = store.wait(id, AbortSignal.any([signal, deadline.signal])).finally(deadline.clear);
      // Whoever gave an answer has been told that it counts, so it does, whatever the time is by now.
      const answer = await call.awaitPerson(reason, answering);
      return answer ?? (deadline.signal.aborted ? 'timeout' : 'cancelled');
    },
  };
}
