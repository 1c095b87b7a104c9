import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import {
  INVALID_REQUEST,
  isJSONRPCRequest,
  type JSONRPCRequest,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import type { Caller } from '../../catalog/context.ts';
import { GatewayServer } from '../mcp/server.ts';
import { answeredIdOf, cancelledIdOf, isNotification } from './messages.ts';
import { Refusal } from './refusal.ts';
import { Reply } from './reply.ts';
import type { Services } from './services.ts';
import { type Session, whenClosed } from './sessions.ts';

/** One well-formed request, which gets a `Reply`. The SDK serves or refuses all else. */
function isOrdinaryRequest({ headers }: IncomingMessage, body: unknown): body is JSONRPCRequest {
  const version = headers['mcp-protocol-version'];
  return (
    ['application/json', 'text/event-stream'].every((type) => headers.accept?.includes(type)) &&
    (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(String(version))) &&
    isJSONRPCRequest(body) &&
    body.method !== 'initialize'
  );
}

/** Answers an `initialize` request of the 2025 revisions with a new session. */
export async function openStreamableSession(
  { gateway, config: { limits }, log, sessions }: Services,
  caller: Caller,
  req: IncomingMessage,
  res: ServerResponse,
  body: unknown,
): Promise<void> {
  const id = randomUUID();
  const keepAliveMs = limits.keepaliveSeconds * 1000;
  const transport = new NodeStreamableHTTPServerTransport({
    sessionIdGenerator: () => id,
    onsessionclosed: () => sessions.end(id, 'deleted'),
    keepAliveMs,
  });
  const replies = new Map<RequestId | undefined, Reply>();
  const listeningStreams = new Set<ServerResponse>();

  const send = transport.send.bind(transport);
  transport.send = async (message, options) => {
    const related = answeredIdOf(message) ?? options?.relatedRequestId;
    const reply = replies.get(related);
    if (reply) {
      if (answeredIdOf(message) !== undefined) replies.delete(related);
      return reply.send(message);
    }
    // The SDK queues without limit, so a client that has fallen behind misses notifications.
    if (isNotification(message) && [...listeningStreams].some((stream) => stream.writableNeedDrain)) return;
    await send(message, options);
  };

  function endReply(requestId: RequestId | undefined): void {
    replies.get(requestId)?.end();
    replies.delete(requestId);
  }

  const session: Session = {
    id,
    kind: 'streamable',
    caller,
    async close() {
      await transport.close();
      for (const requestId of replies.keys()) endReply(requestId);
    },
    async handle(req, res, body) {
      if (isOrdinaryRequest(req, body)) {
        if (replies.has(body.id)) {
          throw new Refusal(409, 'A request with this ID is under way. Give each request a new ID.', INVALID_REQUEST);
        }
        replies.set(body.id, new Reply(res.setHeader('Mcp-Session-Id', id), keepAliveMs));
        return transport.onmessage?.(body);
      }
      if (req.method === 'GET') {
        listeningStreams.add(res);
        whenClosed(res, () => listeningStreams.delete(res));
      }
      await transport.handleRequest(req, res, body);
      // A cancelled call gets no answer, so its response would stay open and the session busy.
      if (res.statusCode === 202) for (const message of [body].flat()) endReply(cancelledIdOf(message));
    },
  };

  sessions.add(session, res);
  await new GatewayServer({ gateway, caller, era: 'legacy', log, limits }).connect(transport);
  await session.handle(req, res, body);
  if (transport.sessionId === undefined) await sessions.end(id, 'never initialized');
}
