import { type ApprovalRequest, requestFor } from '../../catalog/approval-request.ts';
import { InputNeeded } from '../../catalog/client-link.ts';
import type { Arguments } from '../../catalog/parameter.ts';
import { effectsOf, type Tool } from '../../catalog/tool.ts';
import type { ApprovalRecord } from '../../state/task.ts';
import { ownAccount } from '../../support/account.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import type { AskingContext } from '../call.ts';
import {
  type ApprovalChannel,
  type ApprovalPrompt,
  type ChannelName,
  NotApprovedError,
  type SignedVerdict,
} from './channel.ts';
import { wordRequest } from './wording.ts';

/** A call whose arguments have been checked. */
interface CallToApprove {
  readonly tool: Tool;
  /** Of the catalog that the tool is from. */
  readonly revision: number;
  readonly args: Arguments;
  /** From a tool that asks while it runs. */
  readonly message?: string;
}

export interface Approvals {
  /** Resolves on a person's yes. Anything else throws a UserError, or InputNeeded. */
  require(call: CallToApprove, context: AskingContext): Promise<ApprovalRecord>;
}

/** Each is read for each call, so that a reload takes effect. */
interface ApprovalOptions {
  settings(): {
    readonly via: readonly ChannelName[];
    readonly timeoutSeconds: number;
    readonly secondPerson?: boolean;
  };
  channels(): readonly ApprovalChannel[];
  /** Why no yes counts just now, as while the config does not load. */
  whyNotNow?(): string | undefined;
}

/** The client's user is the caller, and the desktop is that of the server's account. */
const whoSitsAt = (channel: ChannelName, { caller }: AskingContext) =>
  channel === 'client' ? caller.name : channel === 'desktop' ? ownAccount()?.username : undefined;

/** A long script must not make a small form unable to ask. There the request goes without it, but never without a preview. */
function textFor(channel: ApprovalChannel, request: ApprovalRequest): string {
  const whole = wordRequest(request);
  const fits = whole.length <= channel.maxLength && (channel.fits?.(whole) ?? true);
  const text = fits ? whole : wordRequest({ ...request, command: undefined });
  if (text.length <= channel.maxLength) return text;
  throw new UserError(`the request has ${text.length} characters, and it can show only ${channel.maxLength}`);
}

async function askThrough(
  channel: ApprovalChannel | undefined,
  prompt: Omit<ApprovalPrompt, 'text'>,
  context: AskingContext,
): Promise<SignedVerdict> {
  if (!channel) throw new UserError('not available on this server');
  if (prompt.secondPerson && !channel.knowsApprover) {
    throw new UserError('a second person must answer, and it cannot tell who does');
  }
  const answer = await channel.ask({ ...prompt, text: textFor(channel, prompt.request) }, context);
  if (typeof answer !== 'string') return answer;
  const wasAnswered = answer === 'approved' || answer === 'denied';
  return { verdict: answer, approver: wasAnswered ? whoSitsAt(channel.name, context) : undefined };
}

const REFUSALS = {
  denied: 'a person denied it. Do not try again unless the user asks you to',
  cancelled: 'the request for approval was cancelled',
  timeout: 'nobody approved it in time. Ask the user before you try again',
};

const TOO_LARGE = 'its change is too large for an approver to see whole. Make it in several smaller calls';

function nobodyToAsk(tool: string, via: readonly ChannelName[], obstacles: readonly string[]): NotApprovedError {
  const hasChannelForAnyClient = via.includes('cli') || via.includes('web');
  const fix = hasChannelForAnyClient
    ? 'Remove one of these obstacles, then call it again.'
    : 'The server\'s owner can add "cli" to approvals.via, which works with any client.';
  const lines = [`${tool} was not run: it needs a person's approval, and nobody could be asked.`, ...obstacles, fix];
  return new NotApprovedError(lines.join('\n'), { verdict: 'unavailable' });
}

/** Asks through the first channel of `via` that can ask. Its verdict is final. */
export function createApprovals({ settings, channels, whyNotNow }: ApprovalOptions): Approvals {
  return {
    async require({ tool, revision, args, message }, context) {
      const effects = await effectsOf(tool, args, context);
      if (effects?.previews?.some(({ isCut }) => isCut)) throw new UserError(`${tool.name} was not run: ${TOO_LARGE}.`);
      context.call.basis = effects?.basis;
      const request = { ...requestFor(tool, args, context.caller, message), ...effects };
      const { via, timeoutSeconds, secondPerson = false } = settings();
      const prompt = { request, timeoutSeconds, revision, secondPerson: tool.secondPerson ?? secondPerson };
      const obstacles: string[] = [];
      for (const name of via) {
        const channel = channels().find((known) => known.name === name);
        let answer: SignedVerdict = { verdict: 'cancelled' };
        try {
          if (!context.signal.aborted) answer = await askThrough(channel, prompt, context);
        } catch (error) {
          if (error instanceof InputNeeded) throw error;
          obstacles.push(`- ${name}: ${messageOf(error)}`);
          if (!context.signal.aborted) continue;
        }
        const signed = {
          ...answer,
          channel: answer.channel ?? name,
          time: new Date().toISOString(),
          hosts: request.hosts,
        };
        const notRun = (why: string) => new NotApprovedError(`${tool.name} was not run: ${why}`, signed);
        if (answer.verdict !== 'approved') {
          throw notRun(`${REFUSALS[answer.verdict]}.${answer.reason ? `\nTheir reason: ${answer.reason}` : ''}`);
        }
        // The approver has been told that their yes was taken, so it stays on record even if the call cannot run.
        const hindrance = whyNotNow?.();
        if (hindrance) throw new NotApprovedError(hindrance, signed);
        if (context.signal.aborted) throw notRun('it was cancelled just as it was approved.');
        return signed;
      }
      throw nobodyToAsk(tool.name, via, obstacles);
    },
  };
}
