import type { ServerResponse } from 'node:http';
import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/server';
import { type AnswerForm, eventOf, slowAnswerIn } from '../mcp/relay.ts';
import { whenClosed } from '../when-closed.ts';
import { answeredIdOf, isNotification } from './messages.ts';

const JSON_WITHIN_MS = 100;

const CANCELLED = { code: -32800, message: 'The request was cancelled.' };
const SESSION_ENDED = { code: -32800, message: 'The request was stopped, as its session has ended. Connect again.' };

/**
 * The response to a POST. For a client that takes either form, it is plain JSON if the answer comes first and soon, and
 * otherwise an event stream. The SDK offers either only for a whole session, and its web streams are slow to make.
 */
export class Reply {
  #timer: NodeJS.Timeout;
  #unanswered: number;

  constructor(
    private readonly res: ServerResponse,
    keepaliveMs: number,
    /** How many requests a batch holds. Each answer is sent as it comes. */
    private readonly batched?: number,
    readonly form: AnswerForm = 'either',
  ) {
    this.#unanswered = batched ?? 1;
    const keepAlive = () => {
      if (res.writableLength === 0) this.#write(slowAnswerIn(form).keepalive);
      this.#timer = setTimeout(keepAlive, keepaliveMs);
    };
    this.#timer = setTimeout(keepAlive, JSON_WITHIN_MS);
    whenClosed(res, () => clearTimeout(this.#timer));
  }

  get isCutOff(): boolean {
    return this.res.closed && !this.res.writableEnded;
  }

  send(message: JSONRPCMessage): void {
    const { res, form } = this;
    // A client that has fallen behind misses notifications.
    if (res.writableEnded || (isNotification(message) && res.writableNeedDrain)) return;
    const json = JSON.stringify(message);
    const isAnswer = answeredIdOf(message) !== undefined;
    if (isAnswer && !this.batched && !res.headersSent && form !== 'stream') {
      clearTimeout(this.#timer);
      res.setHeader('Content-Type', 'application/json').end(json);
      return;
    }
    if (form !== 'json') this.#write(eventOf(json));
    else if (isAnswer) this.#write(this.batched ? this.#asArrayItem(json) : json);
    if (isAnswer) this.#settle();
  }

  /** A client that did not cancel is still waiting, and would do so until its own timeout. */
  failWithSession(id: RequestId): void {
    this.send({ jsonrpc: '2.0', id, error: SESSION_ENDED });
  }

  /** The client has cancelled the request, and expects no answer. A stream can simply end, but an empty body is no JSON. */
  abandon(id: RequestId): void {
    if (this.form === 'json') this.send({ jsonrpc: '2.0', id, error: CANCELLED });
    else this.#settle();
  }

  #asArrayItem(json: string): string {
    const before = this.#unanswered === this.batched ? '[' : ',';
    return before + json + (this.#unanswered === 1 ? ']' : '');
  }

  #settle(): void {
    if (--this.#unanswered > 0) return;
    clearTimeout(this.#timer);
    this.#begin().end();
  }

  #write(text: string): void {
    this.#begin().write(text);
  }

  #begin(): ServerResponse {
    return this.res.headersSent ? this.res : this.res.writeHead(200, slowAnswerIn(this.form).headers);
  }
}
