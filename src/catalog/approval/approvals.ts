import { messageOf, UserError } from '../../support/errors.ts';
import { InputNeeded } from '../client-link.ts';
import type { ToolContext } from '../tool.ts';
import {
  type ApprovalChannel,
  type ApprovalPrompt,
  type ChannelName,
  NotApprovedError,
  type SignedVerdict,
} from './channel.ts';
import type { Approvals } from './types.ts';
import { wordRequest } from './wording.ts';

/** Both are read for each call, so that a reload takes effect. */
interface ApprovalOptions {
  settings(): { readonly via: readonly ChannelName[]; readonly timeoutSeconds: number };
  channels(): readonly ApprovalChannel[];
}

async function askThrough(
  channel: ApprovalChannel | undefined,
  prompt: ApprovalPrompt,
  context: ToolContext,
): Promise<SignedVerdict> {
  if (!channel) throw new UserError('not available on this server');
  const { length } = prompt.text;
  if (length > channel.maxLength) {
    throw new UserError(`the request has ${length} characters, and it can show only ${channel.maxLength}`);
  }
  const answer = await channel.ask(prompt, context);
  return typeof answer === 'string' ? { verdict: answer } : answer;
}

const REFUSALS = {
  denied: 'a person denied it. Do not try again unless the user asks you to',
  cancelled: 'the request for approval was cancelled',
  timeout: 'nobody approved it in time. Ask the user before you try again',
};

function nobodyToAsk(tool: string, via: readonly ChannelName[], obstacles: readonly string[]): NotApprovedError {
  const fix = via.includes('cli')
    ? 'Remove one of these obstacles, then call it again.'
    : 'The server\'s owner can add "cli" to approvals.via, which works with any client.';
  const lines = [`${tool} was not run: it needs a person's approval, and nobody could be asked.`, ...obstacles, fix];
  return new NotApprovedError(lines.join('\n'), { verdict: 'unavailable' });
}

/** Asks through the first channel of `via` that can ask. Its verdict is final. */
export function createApprovals({ settings, channels }: ApprovalOptions): Approvals {
  return {
    async require(request, context) {
      const { via, timeoutSeconds } = settings();
      const text = wordRequest(request, context.caller);
      const prompt = { text, timeoutSeconds, revision: request.revision };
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
        if (answer.verdict === 'approved' && !context.signal.aborted) return { ...answer, channel: name };
        const verdict = answer.verdict === 'approved' ? 'cancelled' : answer.verdict;
        const approval = { ...answer, verdict, channel: name };
        throw new NotApprovedError(`${request.tool} was not run: ${REFUSALS[verdict]}.`, approval);
      }
      throw nobodyToAsk(request.tool, via, obstacles);
    },
  };
}
