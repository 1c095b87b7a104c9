import { UserError } from '../../support/errors.ts';
import type { ToolContext } from '../context.ts';

export type ChannelName = 'client' | 'desktop' | 'web' | 'cli';

/** What became of a question that was put to a person. */
export type Verdict = 'approved' | 'denied' | 'cancelled' | 'timeout';

export interface ApprovalPrompt {
  /** Plain text, to be shown whole and never as markup. Its only control characters are its own line breaks. */
  readonly text: string;
  readonly timeoutSeconds: number;
  /** Changes when the tool is defined anew, for a channel whose answer arrives in a later call. */
  readonly definition: number;
}

/** One way of reaching a person. */
export interface ApprovalChannel {
  readonly name: ChannelName;
  /** The longest text that it can show whole. */
  readonly maxLength: number;
  /**
   * Ends by `timeoutSeconds`, and when `context.signal` aborts. If it cannot ask, it throws a UserError that says why,
   * and the next channel gets its turn.
   */
  ask(prompt: ApprovalPrompt, context: ToolContext): Promise<Verdict>;
}

/** The call did not get a person's yes. `channel` is absent when none could ask. */
export class NotApprovedError extends UserError {
  constructor(
    message: string,
    readonly verdict: Exclude<Verdict, 'approved'> | 'unavailable',
    readonly channel?: ChannelName,
  ) {
    super(message);
  }
}
