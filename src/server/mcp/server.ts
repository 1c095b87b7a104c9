import { type JSONRPCMessage, McpServer, ProtocolErrorCode, type Transport } from '@modelcontextprotocol/server';
import { version } from '../../support/package.ts';
import { logSdkError } from './errors.ts';
import { setHandlers } from './handlers.ts';
import type { EraOptions } from './options.ts';
import { ANSWER_WITHIN_SECONDS } from './request-state.ts';
import { Subscriptions } from './subscriptions.ts';
import { TASK_PROTOCOLS } from './tools.ts';

/** All that is logged of a message. Parameters, results and error texts may hold secrets. */
const outline = (message: JSONRPCMessage) => ({
  id: 'id' in message ? message.id : undefined,
  method: 'method' in message ? message.method : undefined,
  errorCode: 'error' in message ? message.error.code : undefined,
});

/** The SDK gives an unknown resource the code of 2026 in every era, but the earlier revisions name their own. */
function withLegacyErrorCode(message: JSONRPCMessage): JSONRPCMessage {
  if (!('error' in message) || message.error.code !== ProtocolErrorCode.InvalidParams) return message;
  if (!Object.hasOwn(message.error.data ?? {}, 'uri')) return message;
  return { ...message, error: { ...message.error, code: ProtocolErrorCode.ResourceNotFound } };
}

/**
 * Serves one connection, or one 2026 request. The catalog stays in the gateway, so it is cheap to build. It holds nothing
 * of the gateway's until it is connected: the SDK builds servers that it never connects or closes.
 */
export class GatewayServer extends McpServer {
  readonly #options: EraOptions;
  readonly #subscriptions: Subscriptions;
  #servesTasks = false;

  constructor(options: EraOptions) {
    const { gateway, era, log } = options;
    super(
      { name: gateway.name, version },
      { instructions: gateway.instructions, inputRequired: { roundTimeoutMs: ANSWER_WITHIN_SECONDS * 1000 } },
    );
    this.#options = options;
    this.#subscriptions = new Subscriptions(options, (uri) => this.announceUpdate(uri));
    this.server.onerror = (error) => logSdkError(log, error);
    this.server.registerCapabilities({
      tools: { listChanged: true },
      prompts: { listChanged: true },
      resources: { listChanged: true, subscribe: true },
      completions: {},
      logging: {},
      ...TASK_PROTOCOLS[era].capabilities,
    });
    setHandlers(this.server, options, this.#subscriptions);
  }

  override async connect(transport: Transport): Promise<void> {
    const { gateway, caller, era, log } = this.#options;
    const { onclose, onmessage } = transport;
    const send = transport.send.bind(transport);
    // A 2026 client hears of changes only through subscriptions/listen.
    const stopAnnouncing = era === 'legacy' ? gateway.onReplace(() => this.announceNewLists()) : undefined;
    // The SDK calls these two before its own handlers.
    transport.onclose = () => {
      stopAnnouncing?.();
      this.#subscriptions.close();
      onclose?.();
    };
    transport.onmessage = (message, extra) => {
      log.debug({ caller: caller.name, ...outline(message) }, 'Received');
      if ('method' in message && message.method.startsWith('tasks/')) this.#serveTasks();
      onmessage?.(message, extra);
    };
    transport.send = (message, sendOptions) => {
      const outgoing = era === 'legacy' ? withLegacyErrorCode(message) : message;
      log.debug({ caller: caller.name, ...outline(outgoing) }, 'Sent');
      return send(outgoing, sendOptions);
    };
    await super.connect(transport);
  }

  announceUpdate(uri: string): void {
    this.#announce('notifications/resources/updated', { uri });
  }

  announceNewLists(): void {
    for (const list of ['tools', 'prompts', 'resources']) this.#announce(`notifications/${list}/list_changed`);
  }

  /** On first use, since a 2026 server is built for each request and few requests are about tasks. */
  #serveTasks(): void {
    if (this.#servesTasks) return;
    this.#servesTasks = true;
    TASK_PROTOCOLS[this.#options.era].setHandlers(this.server, this.#options);
  }

  #announce(method: string, params?: Record<string, unknown>): void {
    this.server.notification({ method, params }).catch((error) => logSdkError(this.#options.log, error));
  }
}
