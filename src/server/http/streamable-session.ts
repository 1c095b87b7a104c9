import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import {
  INVALID_REQUEST,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  type JSONRPCMessage,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import type { Caller } from '../../catalog/context.ts';
import { Refusal } from '../http-error.ts';
import type { AnswerForm } from '../mcp/relay.ts';
import { GatewayServer } from '../mcp/server.ts';
import { whenClosed } from '../when-closed.ts';
import { acceptBothForms } from './headers.ts';
import { answeredIdOf, cancelledIdOf, isNotification, requestIdOf } from './messages.ts';
import { Reply } from './reply.ts';
import type { Services } from './services.ts';
import type { Session } from './sessions.ts';

/** The SDK's own bound. */
const MAX_BATCH = 100;

const isSessionMessage = (message: unknown): message is JSONRPCMessage =>
  isJSONRPCRequest(message)
    ? message.method !== 'initialize'
    : isJSONRPCNotification(message) || isJSONRPCResponse(message);

/** Whether the messages are well formed and rightly sent. The SDK words the refusal of any that are not. */
function areAcceptable({ headers }: IncomingMessage, messages: unknown[]): messages is JSONRPCMessage[] {
  const version = headers['mcp-protocol-version'];
  return (
    (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(String(version))) &&
    messages.length <= MAX_BATCH &&
    messages.every(isSessionMessage)
  );
}

/** Answers an `initialize` request of the 2025 revisions with a new session. */
export async function openStreamableSession(
  { gateway, config: { limits }, log, sessions }: Services,
  caller: Caller,
  req: IncomingMessage,
  res: ServerResponse,
  body: unknown,
  form: AnswerForm | undefined,
): Promise<void> {
  const id = randomUUID();
  const keepAliveMs = limits.keepaliveSeconds * 1000;
  const transport = new NodeStreamableHTTPServerTransport({
    sessionIdGenerator: () => id,
    onsessionclosed() {
      // A client that ends its own session expects no more answers.
      for (const requestId of replies.keys()) abandon(requestId);
      return sessions.end(id, 'deleted');
    },
    keepAliveMs,
    // Of all answers, the SDK sends only the one to `initialize`.
    enableJsonResponse: form === 'json',
  });
  const replies = new Map<RequestId | undefined, Reply>();
  const listeningStreams = new Set<ServerResponse>();

  const send = transport.send.bind(transport);
  transport.send = async (message, options) => {
    const related = answeredIdOf(message) ?? options?.relatedRequestId;
    const reply = replies.get(related);
    // A question cannot travel in a JSON answer, but can on the session's listening stream.
    if (reply?.form === 'json' && requestIdOf(message) !== undefined) return send(message);
    if (reply) {
      if (answeredIdOf(message) !== undefined) replies.delete(related);
      return reply.send(message);
    }
    // The SDK queues without limit, so a client that has fallen behind misses notifications.
    if (isNotification(message) && [...listeningStreams].some((stream) => stream.writableNeedDrain)) return;
    await send(message, options);
  };

  function abandon(requestId: RequestId | undefined): void {
    if (requestId !== undefined) replies.get(requestId)?.abandon(requestId);
    replies.delete(requestId);
  }

  function receive(messages: JSONRPCMessage[], isBatch: boolean, res: ServerResponse, form?: AnswerForm): void {
    const ids = messages.flatMap((message) => requestIdOf(message) ?? []);
    if (ids.some((requestId, index) => replies.has(requestId) || ids.indexOf(requestId) < index)) {
      throw new Refusal(409, 'A request with this ID is under way. Give each request a new ID.', INVALID_REQUEST);
    }
    if (ids.length === 0) res.writeHead(202).end();
    else {
      const reply = new Reply(res.setHeader('Mcp-Session-Id', id), keepAliveMs, isBatch ? ids.length : undefined, form);
      for (const requestId of ids) replies.set(requestId, reply);
    }
    for (const message of messages) {
      transport.onmessage?.(message);
      // A cancelled call gets no answer, so its response would stay open and the session busy.
      abandon(cancelledIdOf(message));
    }
  }

  const session: Session = {
    id,
    kind: 'streamable',
    caller,
    async close() {
      await transport.close();
      for (const [requestId, reply] of replies) if (requestId !== undefined) reply.failWithSession(requestId);
      replies.clear();
    },
    async handle(req, res, body, form) {
      const messages = [body].flat();
      if (areAcceptable(req, messages)) return receive(messages, Array.isArray(body), res, form);
      if (req.method === 'POST' || (form && form !== 'json')) acceptBothForms(req);
      if (req.method === 'GET') {
        listeningStreams.add(res);
        whenClosed(res, () => listeningStreams.delete(res));
      }
      await transport.handleRequest(req, res, body);
    },
  };

  const connections = {
    isListening: () => listeningStreams.size > 0,
    isCutOff: (requestId: RequestId) => replies.get(requestId)?.isCutOff === true,
  };
  sessions.add(session, res);
  await new GatewayServer({ gateway, caller, era: 'legacy', log, limits, connections }).connect(transport);
  await session.handle(req, res, body, form);
  if (transport.sessionId === undefined) await sessions.end(id, 'never initialized');
}
