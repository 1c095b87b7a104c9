import type { AuditEvent } from '../audit/event.ts';
import { InvalidArgumentsError } from '../catalog/arguments.ts';
import { InputNeeded } from '../catalog/client-link.ts';
import { messageOf, NotFoundError, UnavailableError, UserError } from '../support/errors.ts';
import { NotApprovedError } from './approvals/channel.ts';

/** Worded like "not found", so that a caller learns nothing of what their roles hide. */
export class ForbiddenError extends NotFoundError {}

export class RateLimitedError extends UnavailableError {}

const REASONS = [
  [ForbiddenError, 'forbidden'],
  [NotFoundError, 'not_found'],
  [RateLimitedError, 'rate_limited'],
  [InvalidArgumentsError, 'invalid_arguments'],
  [NotApprovedError, 'not_approved'],
  [UserError, 'cannot_run'],
] as const;

type Ending = Pick<AuditEvent, 'outcome' | 'reason' | 'message' | 'approval'>;

/** How the audit trail words a request that ended with this error. */
export function endingOf(error: unknown, signal: AbortSignal): Ending {
  if (error instanceof InputNeeded) return { outcome: 'asked' };
  const reason = REASONS.find(([type]) => error instanceof type)?.[1];
  if (!reason) return { outcome: signal.aborted ? 'cancelled' : 'error' };
  const refusal = { outcome: 'refused', reason, message: messageOf(error) } as const;
  return error instanceof NotApprovedError ? { ...refusal, approval: error.approval } : refusal;
}
