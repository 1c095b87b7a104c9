// Forms with a time limit, for a 2025 client. Left to the SDK, such a form would stay up past its limit, and a client
// that failed to show it would fail the whole call.
import { CLIENT_CAPABILITIES_META_KEY, isSpecType, type ServerContext } from '@modelcontextprotocol/server';
import {
  AnswerTooLate,
  type ClientLink,
  type FormAnswer,
  type InputNeeded,
  type Question,
} from '../../catalog/client-link.ts';
import { UserError } from '../../support/errors.ts';
import { msSince, now } from '../../support/stopwatch.ts';
import type { Reply } from './request-state.ts';

const isModern = ({ mcpReq }: ServerContext) => Object.hasOwn(mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY);

async function put({ mcpReq }: ServerContext, form: Question, seconds: number, signal: AbortSignal): Promise<Reply> {
  const askedAt = now();
  try {
    const value = await mcpReq.send(form, { timeout: Math.ceil(seconds * 1000) + 10, signal });
    return { value, tookMs: msSince(askedAt) };
  } catch {
    return { failed: true, tookMs: msSince(askedAt) };
  }
}

/** Puts a lone form that has a time limit. Returns nothing for any other question, and for a 2026 client. */
export async function putTimedForm(
  request: ServerContext,
  { questions, options: { withinSeconds } }: InputNeeded,
): Promise<Reply | undefined> {
  const [question, ...others] = Object.values(questions);
  const isLoneForm = question?.method === 'elicitation/create' && others.length === 0;
  if (isModern(request) || withinSeconds === undefined || !isLoneForm) return undefined;
  return put(request, question, withinSeconds, request.mcpReq.signal);
}

/** A 2026 client has no such way: the server cannot send it a request. */
export function formShower(request: ServerContext): ClientLink['showForm'] {
  if (isModern(request)) return undefined;
  return async (form, seconds, signal) => {
    const { value, tookMs } = await put(request, form, seconds, signal);
    if (tookMs > seconds * 1000) throw new AnswerTooLate();
    if (!isSpecType.ElicitResult(value)) throw new UserError('the client failed to show the form');
    return value as FormAnswer;
  };
}
