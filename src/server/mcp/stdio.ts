import type { Readable, Writable } from 'node:stream';
import type { JSONRPCMessage, JSONRPCRequest, RequestId, Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { errorResponse, logSdkError } from './errors.ts';
import type { ServingOptions } from './options.ts';
import { GatewayServer } from './server.ts';
import { StdioWire } from './stdio-wire.ts';
import { isListenRequest, listenedUris, Subscriptions } from './subscriptions.ts';

const GRACE_MS = 3000;

interface StdioService {
  /** Resolves once serving has stopped: input ended, output broke, or `close` was called. */
  readonly ended: Promise<void>;
  /** Aborts the calls under way. */
  close(): Promise<void>;
}

/** Serves one client of either era. When input ends, the calls under way get a moment to answer. */
export function serveOverStdio(options: ServingOptions & { input?: Readable; output?: Writable }): StdioService {
  const { gateway, log, limits, input = process.stdin, output = process.stdout } = options;
  const wire = new StdioWire(input, output, limits.maxBodyBytes);
  const unanswered = new Set<RequestId>();
  const listens = new Map<RequestId, string[]>();
  let modernServer: GatewayServer | undefined;
  let inputEnded = false;
  let graceTimer: NodeJS.Timeout | undefined;
  let stop = () => {};
  const stopped = new Promise<void>((resolve) => {
    stop = resolve;
  });

  // The SDK answers subscriptions/listen itself and routes the announcements, but starts no watch.
  const subscriptions = new Subscriptions(options, (uri) => modernServer?.announceUpdate(uri));
  const stopAnnouncing = gateway.onReplace(() => modernServer?.announceNewLists());

  const transport: Transport = {
    start: async () => {},
    close: async () => stop(),
    async send(message) {
      wire.write(message);
      if (!('method' in message) && message.id !== undefined) settle(message.id);
    },
  };

  function stopIfDone(): void {
    if (inputEnded && unanswered.size === 0) void wire.flushed().then(stop);
  }

  function settle(id: RequestId): void {
    const uris = listens.get(id) ?? [];
    listens.delete(id);
    for (const uri of uris) {
      if (![...listens.values()].some((others) => others.includes(uri))) subscriptions.remove(uri);
    }
    if (unanswered.delete(id)) stopIfDone();
  }

  async function listen(request: JSONRPCRequest): Promise<void> {
    settle(request.id);
    listens.set(request.id, listenedUris(request));
    try {
      const honoured = await subscriptions.listen(request);
      if (listens.has(request.id)) transport.onmessage?.(honoured);
    } catch (error) {
      await transport.send(errorResponse(request.id, error, log));
    }
  }

  function receive(message: JSONRPCMessage): void {
    if ('method' in message) {
      if ('id' in message) unanswered.add(message.id);
      else if (message.method === 'notifications/cancelled') settle(message.params?.requestId as RequestId);
    }
    transport.onmessage?.(message);
  }

  async function read(): Promise<void> {
    for await (const message of wire.messages()) {
      if (isListenRequest(message)) void listen(message);
      else receive(message);
    }
    inputEnded = true;
    graceTimer = setTimeout(stop, GRACE_MS);
    stopIfDone();
  }

  const service = serveStdio(
    ({ era }) => {
      const server = new GatewayServer({ ...options, era });
      modernServer = era === 'modern' ? server : undefined;
      return server;
    },
    { transport, maxSubscriptions: limits.maxSubscriptions, onerror: (error) => logSdkError(log, error) },
  );
  output.on('error', stop);
  read().catch((error) => {
    logSdkError(log, error);
    stop();
  });

  const ended = stopped.then(async () => {
    clearTimeout(graceTimer);
    stopAnnouncing();
    subscriptions.close();
    input.destroy();
    await service.close();
  });
  return {
    ended,
    close() {
      stop();
      return ended;
    },
  };
}
