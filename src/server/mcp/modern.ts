import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  createMcpHandler,
  type JSONRPCRequest,
  type McpHttpHandler,
  MissingRequiredClientCapabilityError,
} from '@modelcontextprotocol/server';
import type { Caller } from '../../catalog/context.ts';
import { UserError } from '../../support/errors.ts';
import { chooseToEvict } from '../eviction.ts';
import { errorResponse, logSdkError } from './errors.ts';
import type { ServingOptions } from './options.ts';
import { type AnswerForm, relay } from './relay.ts';
import { GatewayServer } from './server.ts';
import { isListenRequest, Subscriptions } from './subscriptions.ts';

interface ModernHandler {
  /** Resolves when the response has ended. `body` is the parsed JSON. */
  handle(req: IncomingMessage, res: ServerResponse, body: unknown, caller: Caller, form: AnswerForm): Promise<void>;
  /** Ends the listening streams and aborts the calls under way. */
  close(): Promise<void>;
}

/** Serves HTTP requests of revision 2026-07-28. */
export function createModernHandler(shared: Omit<ServingOptions, 'caller'>): ModernHandler {
  const { gateway, log, limits } = shared;
  const keepAliveMs = limits.keepaliveSeconds * 1000;
  const onerror = (error: Error) => logSdkError(log, error);
  const active = new Set<McpHttpHandler>();
  const listening = new Map<McpHttpHandler, { owner: string; subscriptions: Subscriptions }>();

  const stopAnnouncing = gateway.onReplace(() => {
    for (const { notify } of listening.keys()) {
      notify.toolsChanged();
      notify.promptsChanged();
      notify.resourcesChanged();
    }
  });

  function stopListening(handler: McpHttpHandler): void {
    listening.get(handler)?.subscriptions.close();
    listening.delete(handler);
  }

  function makeRoom({ name }: Caller): void {
    const evicted = chooseToEvict(
      [...listening].map(([handler, { owner }]) => ({ handler, owner, isIdle: false })),
      name,
    );
    if (!evicted) {
      throw new UserError(
        `${limits.maxSessions} streams are listening already. Close one, or raise limits.maxSessions.`,
      );
    }
    stopListening(evicted.handler);
    evicted.handler.close().catch(onerror);
  }

  async function listen(handler: McpHttpHandler, request: Request, message: JSONRPCRequest, caller: Caller) {
    try {
      if (listening.size >= limits.maxSessions) makeRoom(caller);
      const subscriptions = new Subscriptions({ ...shared, caller }, (uri) => handler.notify.resourceUpdated(uri));
      listening.set(handler, { owner: caller.name, subscriptions });
      return await handler.fetch(request, { parsedBody: await subscriptions.listen(message) });
    } catch (error) {
      const status = error instanceof MissingRequiredClientCapabilityError ? 400 : 200;
      return Response.json(errorResponse(message.id, error, log), { status });
    }
  }

  return {
    async handle(req, res, body, caller, form) {
      // A handler of its own gives each request an event bus of its own, so no caller hears another's resources.
      const factory = () => new GatewayServer({ ...shared, caller, era: 'modern' });
      const handler = createMcpHandler(factory, { legacy: 'reject', keepAliveMs, onerror });
      const respond = (request: Request) =>
        isListenRequest(body) ? listen(handler, request, body, caller) : handler.fetch(request, { parsedBody: body });
      active.add(handler);
      try {
        await relay(respond, req, res, keepAliveMs, isListenRequest(body) ? 'either' : form);
      } finally {
        stopListening(handler);
        active.delete(handler);
      }
    },
    async close() {
      stopAnnouncing();
      await Promise.all([...active].map((handler) => handler.close()));
    },
  };
}
