import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { CallContext } from '../../catalog/context.ts';
import { UserError } from '../../support/errors.ts';
import { toProtocolError } from './errors.ts';
import type { EraOptions } from './options.ts';
import { withClientLink } from './questions.ts';
import type { Subscriptions } from './subscriptions.ts';
import { callTool, listTools } from './tools.ts';

function callContext({ caller, connections }: EraOptions, { mcpReq }: ServerContext): CallContext {
  const { signal, notify } = mcpReq;
  const progressToken = mcpReq._meta?.progressToken;
  const isCutOff = connections && (() => connections.isCutOff(mcpReq.id));
  if (progressToken === undefined) return { caller, signal, isCutOff };
  return {
    caller,
    signal,
    isCutOff,
    // It fails only when the client has gone, which `signal` tells.
    progress: (update) =>
      void notify({ method: 'notifications/progress', params: { ...update, progressToken } }).catch(() => {}),
  };
}

/** Routes each MCP request to the gateway. */
export function setHandlers(server: Server, options: EraOptions, subscriptions: Subscriptions) {
  const { gateway, caller, era, log } = options;

  async function answer<Result>(
    request: ServerContext,
    work: (context: CallContext) => Result | Promise<Result>,
    uri?: string,
  ): Promise<Result> {
    try {
      const listing = gateway.catalog.whenListed?.();
      if (listing && request.mcpReq.method.endsWith('/list')) await listing;
      return await work(callContext(options, request));
    } catch (error) {
      // A cancelled request gets no answer, and its failure is no bug.
      throw request.mcpReq.signal.aborted ? error : toProtocolError(error, log, uri);
    }
  }

  /** For a list that hands out no cursor, so that any cursor is a wrong one. */
  function answerInOnePage<Result>(
    request: ServerContext,
    params: { cursor?: string } | undefined,
    list: () => Result,
  ) {
    return answer(request, () => {
      if (params?.cursor !== undefined) throw new UserError('This list comes on one page. Leave out the cursor.');
      return list();
    });
  }

  function capabilitiesOf({ mcpReq }: ServerContext) {
    const envelope: Record<string, unknown> | undefined = mcpReq.envelope;
    const declared = era === 'modern' ? envelope?.[CLIENT_CAPABILITIES_META_KEY] : server.getClientCapabilities();
    return declared as ClientCapabilities | undefined;
  }

  function answerOrAsk<Result>(
    request: ServerContext,
    { name, arguments: args = {} }: { name: string; arguments?: object },
    work: (context: CallContext) => Promise<Result>,
  ) {
    const capabilities = capabilitiesOf(request);
    const subject = [caller, request.mcpReq.method, name, args];
    const { tickets } = gateway.shared;
    return answer(request, (context) =>
      withClientLink({ request, capabilities, subject, tickets }, (client) => work({ ...context, client })),
    );
  }

  server.setRequestHandler('tools/list', ({ params }, request) =>
    answerInOnePage(request, params, () => ({
      tools: listTools(options, capabilitiesOf(request), server.getNegotiatedProtocolVersion()),
    })),
  );
  server.setRequestHandler('tools/call', ({ params }, request) =>
    answerOrAsk(request, params, (context) => callTool(options, capabilitiesOf(request), params, context)),
  );

  server.setRequestHandler('prompts/list', ({ params }, request) =>
    answerInOnePage(request, params, () => ({ prompts: gateway.listPrompts(caller) })),
  );
  server.setRequestHandler('prompts/get', ({ params }, request) =>
    answerOrAsk(request, params, (context) => gateway.getPrompt(params.name, params.arguments, context)),
  );
  server.setRequestHandler('completion/complete', ({ params }, request) =>
    answer(request, async (context) => ({ completion: await gateway.complete(params.ref, params.argument, context) })),
  );

  server.setRequestHandler('resources/list', ({ params }, request) =>
    answer(request, (context) => gateway.listResources(context, params?.cursor)),
  );
  server.setRequestHandler('resources/templates/list', ({ params }, request) =>
    answerInOnePage(request, params, () => ({ resourceTemplates: gateway.listResourceTemplates(caller) })),
  );
  server.setRequestHandler('resources/read', async ({ params: { uri } }, request) => {
    const { contents, freshSeconds = 0 } = await answer(request, (context) => gateway.readResource(uri, context), uri);
    if (era === 'legacy') return { contents };
    return { contents, ttlMs: Math.round(freshSeconds * 1000), cacheScope: 'private' as const };
  });

  if (era === 'modern') return;
  server.setRequestHandler('resources/subscribe', async ({ params: { uri } }, request) => {
    await answer(request, () => subscriptions.add(uri), uri);
    return {};
  });
  server.setRequestHandler('resources/unsubscribe', ({ params: { uri } }) => {
    subscriptions.remove(uri);
    return {};
  });
}
