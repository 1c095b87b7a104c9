import { createHash, randomBytes, randomUUID } from 'node:crypto';
import {
  createRequestStateCodec,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Moment } from '../../support/stopwatch.ts';

export const ANSWER_WITHIN_SECONDS = 600;
const MAX_OPEN_ROUNDS = 10_000;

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

const key = randomBytes(32);

const codecFor = (subject: unknown) =>
  createRequestStateCodec<Round & { nonce: string }>({
    key,
    ttlSeconds: ANSWER_WITHIN_SECONDS,
    bind: () => digest(subject),
  });

// Holding the unspent nonces, not the spent ones, means that forgetting one can only refuse an answer.
const unspent = new Set<string>();

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value, withSortedKeys)).digest('base64url');

/** Signs a round so that it can be redeemed once, for the same `subject`. */
export function sealRound(round: Round, subject: unknown, request: ServerContext): Promise<string> {
  const nonce = randomUUID();
  unspent.add(nonce);
  const [oldest = nonce] = unspent;
  if (unspent.size > MAX_OPEN_ROUNDS) unspent.delete(oldest);
  return codecFor(subject).mint({ ...round, nonce }, request);
}

export async function redeemRound(state: string, subject: unknown, request: ServerContext): Promise<Round> {
  const round = await codecFor(subject)
    .verify(state, request)
    .catch(() => undefined);
  if (round && unspent.delete(round.nonce)) return round;
  throw new ProtocolError(
    ProtocolErrorCode.InvalidParams,
    'The requestState is altered, expired, already used or from another request. Repeat the request without it.',
    { reason: 'invalid_request_state' },
  );
}
