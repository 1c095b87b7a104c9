import { CLIENT_CAPABILITIES_META_KEY, type ServerContext } from '@modelcontextprotocol/server';
import type { InputNeeded } from '../../catalog/client-link.ts';
import type { Reply } from './request-state.ts';

/**
 * Puts a lone form with a time limit to a 2025 client. Left to the SDK, the form would stay up past its limit, and a
 * client that failed to show it would fail the whole call. Returns nothing for any other question or client.
 */
export async function putTimedForm(
  { mcpReq }: ServerContext,
  { questions, options: { withinSeconds } }: InputNeeded,
): Promise<Reply | undefined> {
  const [question, ...others] = Object.values(questions);
  const isModern = Object.hasOwn(mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY);
  if (isModern || withinSeconds === undefined || question?.method !== 'elicitation/create' || others.length > 0) {
    return undefined;
  }
  const askedAt = Date.now();
  const timeout = Math.ceil(withinSeconds * 1000) + 10;
  try {
    const value = await mcpReq.send(question, { timeout, signal: mcpReq.signal });
    return { value, tookMs: Date.now() - askedAt };
  } catch {
    return { failed: true, tookMs: Date.now() - askedAt };
  }
}
