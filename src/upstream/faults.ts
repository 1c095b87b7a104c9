// What became of a request that got no result. Only one that surely never began may be sent again.
import { maskKnown } from '../masking/known.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { shortened } from '../support/quoting.ts';

const MAX_FAULT_LENGTH = 1500;

/** The server answered with an error. */
export class Refused extends UserError {}

/** The server may or may not have done the work. */
export class OutcomeUnknown extends UserError {}

/** The server could not be reached, or turned the request away unread since it has lost our session. */
export class NotDelivered extends UserError {}

/** The innermost cause. The SDK keeps that of a failed version probe under `data`. */
export function rootCauseOf(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const cause = error.cause ?? (error as { data?: { cause?: unknown } }).data?.cause;
  const inner = error instanceof AggregateError ? error.errors[0] : cause;
  return inner instanceof Error ? rootCauseOf(inner) : error;
}

/** The HTTP status, wherever the SDK has put it. */
export function statusOf(error: unknown): unknown {
  const { status, code, data } = error as { status?: number; code?: unknown; data?: { status?: number } };
  return status ?? data?.status ?? code;
}

/** These statuses are how a server that has only SSE answers a POST. */
export const mayServeOnlySse = (error: unknown): boolean => [400, 404, 405].includes(Number(statusOf(error)));

/** A fault in few enough words to show and to keep, and with no secret. */
export function faultText(error: unknown): string {
  const status = statusOf(error);
  const isTurnedAway = status === 401 || status === 403;
  if (isTurnedAway) return `it answered with HTTP ${status}. Give it a valid token in "headers"`;
  const text = maskKnown(messageOf(rootCauseOf(error))).replace(/[.\s]+$/, '');
  return shortened(text, MAX_FAULT_LENGTH);
}
