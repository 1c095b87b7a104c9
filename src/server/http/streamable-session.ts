import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import type { RequestId } from '@modelcontextprotocol/server';
import type { Caller } from '../../catalog/context.ts';
import { GatewayServer } from '../mcp/server.ts';
import { cancelledIdOf, isNotification, requestIdOf } from './messages.ts';
import type { Services } from './services.ts';
import { type Session, whenClosed } from './sessions.ts';

/** Answers an `initialize` request of the 2025 revisions with a new session. */
export async function openStreamableSession(
  { gateway, config: { limits }, log, sessions }: Services,
  caller: Caller,
  req: IncomingMessage,
  res: ServerResponse,
  body: unknown,
): Promise<void> {
  const id = randomUUID();
  const transport = new NodeStreamableHTTPServerTransport({
    sessionIdGenerator: () => id,
    onsessionclosed: () => sessions.end(id, 'deleted'),
    keepAliveMs: limits.keepaliveSeconds * 1000,
  });
  const callStreams = new Map<RequestId, ServerResponse>();
  const listeningStreams = new Set<ServerResponse>();

  // The SDK queues without limit, so a client that has fallen behind misses notifications.
  const send = transport.send.bind(transport);
  transport.send = async (message, options) => {
    const related = options?.relatedRequestId;
    const streams = related === undefined ? [...listeningStreams] : [callStreams.get(related)];
    if (isNotification(message) && streams.some((stream) => stream?.writableNeedDrain)) return;
    await send(message, options);
  };

  const session: Session = {
    id,
    kind: 'streamable',
    caller,
    close: () => transport.close(),
    async handle(req, res, body) {
      const requestId = requestIdOf(body);
      if (requestId !== undefined) {
        callStreams.set(requestId, res);
        whenClosed(res, () => callStreams.delete(requestId));
      } else if (req.method === 'GET') {
        listeningStreams.add(res);
        whenClosed(res, () => listeningStreams.delete(res));
      }
      await transport.handleRequest(req, res, body);
      // A cancelled call gets no answer, so the SDK would leave its stream open and the session busy.
      const cancelled = cancelledIdOf(body);
      if (cancelled !== undefined && res.statusCode === 202 && callStreams.has(cancelled)) {
        transport.closeSSEStream(cancelled);
      }
    },
  };

  sessions.add(session, res);
  await new GatewayServer({ gateway, caller, era: 'legacy', log, limits }).connect(transport);
  await session.handle(req, res, body);
  if (transport.sessionId === undefined) await sessions.end(id, 'never initialized');
}
