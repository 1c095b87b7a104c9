import type { ApprovalRequest } from '../../catalog/approval-request.ts';
import type { ApprovalRecord } from '../../state/task.ts';
import { UserError } from '../../support/errors.ts';
import type { AskingContext } from '../call.ts';

export type ChannelName = 'client' | 'desktop' | 'web' | 'cli';

/** What became of a question that was put to a person. */
export type Verdict = 'approved' | 'denied' | 'cancelled' | 'timeout';

/** A verdict, with who gave it and why, where the channel knows. */
export interface SignedVerdict extends ApprovalRecord {
  readonly verdict: Verdict;
}

export interface ApprovalPrompt {
  readonly request: ApprovalRequest;
  /** The request in words that fit the channel, as `wordRequest` gives them. */
  readonly text: string;
  readonly timeoutSeconds: number;
  /** The caller may not be the one who answers. */
  readonly secondPerson: boolean;
  /** Changes with each reload, for a channel whose answer arrives in a later call. */
  readonly revision: number;
}

/** One way of reaching a person. */
export interface ApprovalChannel {
  readonly name: ChannelName;
  /** The longest text that it can show whole. */
  readonly maxLength: number;
  /** For a channel that has other bounds on what it can show. */
  fits?(text: string): boolean;
  /** It learns who answers, and so can keep the caller from doing so. */
  readonly knowsApprover?: boolean;
  /**
   * Ends by `timeoutSeconds`, and when `context.signal` aborts. If it cannot ask, it throws a UserError that says why,
   * and the next channel gets its turn.
   */
  ask(prompt: ApprovalPrompt, context: AskingContext): Promise<Verdict | SignedVerdict>;
}

/** The call did not get a person's yes. Where no channel could ask, the verdict is `unavailable`. */
export class NotApprovedError extends UserError {
  constructor(
    message: string,
    readonly approval: ApprovalRecord,
  ) {
    super(message);
  }
}
