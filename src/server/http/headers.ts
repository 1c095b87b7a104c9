import type { IncomingMessage } from 'node:http';
import type { Request } from 'express';
import type { AnswerForm } from '../mcp/relay.ts';
import { asksForProgress } from './messages.ts';

const JSON_TYPE = 'application/json';
const STREAM_TYPE = 'text/event-stream';
const BOTH_TYPES = `${JSON_TYPE}, ${STREAM_TYPE}`;

/** A client sends these twice when its user sets one that it also sets itself. */
const OFTEN_DOUBLED = ['mcp-protocol-version', 'mcp-session-id'];

/** The SDK reads the raw headers, and Express the parsed ones. */
function replaceHeader(req: IncomingMessage, name: string, value: string): void {
  const isOther = (_: string, index: number) => req.rawHeaders[index - (index % 2)]?.toLowerCase() !== name;
  req.rawHeaders = [...req.rawHeaders.filter(isOther), name, value];
  req.headers[name] = value;
}

/** Copies of a header that all agree count as one. */
export function mergeDoubledHeaders(req: Request): void {
  for (const name of OFTEN_DOUBLED) {
    const [first, ...copies] = req.get(name)?.split(',') ?? [];
    if (first && copies.length > 0 && copies.every((copy) => copy.trim() === first)) replaceHeader(req, name, first);
  }
}

/**
 * The form in which a client can read its answer, or nothing if it takes neither. One that takes anything is as a rule a
 * plain HTTP library, which parses no events. It gets JSON, unless it asks for progress, which only a stream can carry.
 */
export function answerFormOf(req: Request, body: unknown): AnswerForm | undefined {
  const { accept = '' } = req.headers;
  if (accept === BOTH_TYPES) return 'either';
  const takesStream = req.accepts(`${STREAM_TYPE}; charset=utf-8`) !== false;
  const takesJson = req.accepts(`${JSON_TYPE}; charset=utf-8`) !== false;
  if (!takesJson) return takesStream ? 'stream' : undefined;
  const wantsStream = req.method === 'GET' || accept.toLowerCase().includes(STREAM_TYPE) || asksForProgress(body);
  return takesStream && wantsStream ? 'either' : 'json';
}

/** The SDK refuses a request that does not name both types, whichever it then answers in. */
export function acceptBothForms(req: IncomingMessage): void {
  replaceHeader(req, 'accept', BOTH_TYPES);
}
