import { createHash } from 'node:crypto';
import {
  createRequestStateCodec,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Tickets } from '../../calls/shared.ts';
import type { Moment } from '../../support/stopwatch.ts';

export const ANSWER_WITHIN_SECONDS = 600;

export interface Reply {
  readonly value?: unknown;
  /** The client answered with an error, or not at all. */
  readonly failed?: boolean;
  readonly tookMs: number;
}

/** What one round of questions hands to the next. The client can read it, but not change it. */
export interface Round {
  /** The digest of each question that was put, by its key. */
  readonly asked: Record<string, string>;
  readonly askedAt: Moment;
  /** The answers of earlier rounds, by their question's digest. */
  readonly answers: Record<string, Reply>;
}

/** The request that carries a round, or is answered with one. */
export interface Carrier {
  readonly request: ServerContext;
  /** Everything that an answer is bound to. */
  readonly subject: unknown;
  readonly tickets: Tickets;
}

const codecFor = async ({ subject, tickets }: Carrier) =>
  createRequestStateCodec<Round & { nonce: string }>({
    key: await tickets.key(),
    ttlSeconds: ANSWER_WITHIN_SECONDS,
    bind: () => digest(subject),
  });

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value, withSortedKeys)).digest('base64url');

/** Signs a round so that it can be redeemed once, for the same `subject`. */
export async function sealRound(round: Round, carrier: Carrier): Promise<string> {
  const codec = await codecFor(carrier);
  return codec.mint({ ...round, nonce: await carrier.tickets.issue(ANSWER_WITHIN_SECONDS) }, carrier.request);
}

export async function redeemRound(state: string, carrier: Carrier): Promise<Round> {
  const codec = await codecFor(carrier);
  const round = await codec.verify(state, carrier.request).catch(() => undefined);
  if (round && (await carrier.tickets.spend(round.nonce))) return round;
  throw new ProtocolError(
    ProtocolErrorCode.InvalidParams,
    'The requestState is altered, expired, already used or from another request. Repeat the request without it.',
    { reason: 'invalid_request_state' },
  );
}
