import type { ServerResponse } from 'node:http';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { INVALID_REQUEST, type RequestId, type Transport } from '@modelcontextprotocol/server';
import type { Caller } from '../../catalog/context.ts';
import { Refusal } from '../http-error.ts';
import { KEEPALIVE } from '../mcp/relay.ts';
import { GatewayServer } from '../mcp/server.ts';
import { whenClosed } from '../when-closed.ts';
import { answeredIdOf, cancelledIdOf, isNotification, requestIdOf } from './messages.ts';
import type { Services } from './services.ts';
import type { Session } from './sessions.ts';

/** With more than this unread, a client gets no notifications and may start no requests. */
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;

/** Turns `stream` into an HTTP+SSE session (protocol 2024-11-05), which lasts until the stream closes. */
export async function openSseSession(
  { gateway, config: { limits, http }, log, sessions, calls }: Services,
  caller: Caller,
  stream: ServerResponse,
): Promise<void> {
  const publicPath = http.publicUrl ? new URL(http.publicUrl).pathname.replace(/\/+$/, '') : '';
  const transport = new SSEServerTransport(`${publicPath}/messages`, stream);
  const isBehind = () => stream.writableLength > MAX_BACKLOG_BYTES;
  const unanswered = new Map<RequestId, () => void>();
  const settle = (id: RequestId | undefined) => {
    if (id === undefined) return;
    unanswered.get(id)?.();
    unanswered.delete(id);
  };

  const send = transport.send.bind(transport);
  transport.send = async (message) => {
    if (isNotification(message) && isBehind()) return;
    await send(message);
    settle(answeredIdOf(message));
  };

  const session: Session = {
    id: transport.sessionId,
    kind: 'sse',
    caller,
    close: () => transport.close(),
    async handle(_req, res, body) {
      const id = requestIdOf(body);
      if (id !== undefined && isBehind()) {
        throw new Refusal(429, 'Earlier answers are still unread. Read the event stream, then retry.');
      }
      if (id !== undefined && !unanswered.has(id)) unanswered.set(id, calls.begin());
      await transport.handleMessage(body).catch(() => {
        settle(id);
        throw new Refusal(400, 'The body is not a single JSON-RPC message.', INVALID_REQUEST);
      });
      settle(cancelledIdOf(body));
      res.writeHead(202).end();
    },
  };

  sessions.add(session, stream);
  const keepalive = setInterval(() => {
    if (!stream.writableEnded && stream.writableLength === 0) stream.write(KEEPALIVE);
  }, limits.keepaliveSeconds * 1000);
  whenClosed(stream, () => {
    clearInterval(keepalive);
    for (const id of unanswered.keys()) settle(id);
    void sessions.end(session.id, 'disconnected');
  });
  // The two SDK lines declare the same transport interface with their own message types.
  await new GatewayServer({ gateway, caller, era: 'legacy', log, limits }).connect(transport as Transport);
}
