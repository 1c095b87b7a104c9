import type { ServerResponse } from 'node:http';
import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { eventOf, KEEPALIVE, STREAM_HEADERS } from '../mcp/relay.ts';
import { answeredIdOf, isNotification } from './messages.ts';
import { whenClosed } from './sessions.ts';

const JSON_WITHIN_MS = 100;

/**
 * The response to a POST: plain JSON if the answer comes first and soon, and otherwise an event stream. The SDK
 * offers either only for a whole session, and its web streams are slow to make.
 */
export class Reply {
  #timer: NodeJS.Timeout;
  #unanswered: number;

  constructor(
    private readonly res: ServerResponse,
    keepaliveMs: number,
    /** How many requests a batch holds. Its answers are always streamed. */
    private readonly batched?: number,
  ) {
    this.#unanswered = batched ?? 1;
    const keepAlive = () => {
      if (res.writableLength === 0) this.#stream(KEEPALIVE);
      this.#timer = setTimeout(keepAlive, keepaliveMs);
    };
    this.#timer = setTimeout(keepAlive, JSON_WITHIN_MS);
    whenClosed(res, () => clearTimeout(this.#timer));
  }

  send(message: JSONRPCMessage): void {
    const { res } = this;
    // A client that has fallen behind misses notifications.
    if (res.writableEnded || (isNotification(message) && res.writableNeedDrain)) return;
    const json = JSON.stringify(message);
    const isAnswer = answeredIdOf(message) !== undefined;
    if (isAnswer && !this.batched && !res.headersSent) {
      clearTimeout(this.#timer);
      res.setHeader('Content-Type', 'application/json').end(json);
      return;
    }
    this.#stream(eventOf(json));
    if (isAnswer) this.settle();
  }

  /** One request is over, with or without an answer. */
  settle(): void {
    if (--this.#unanswered > 0) return;
    clearTimeout(this.#timer);
    if (!this.res.headersSent) this.res.writeHead(200, STREAM_HEADERS);
    this.res.end();
  }

  #stream(text: string): void {
    if (!this.res.headersSent) this.res.writeHead(200, STREAM_HEADERS);
    this.res.write(text);
  }
}
