import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  isJSONRPCRequest,
  type JSONRPCRequest,
  MissingRequiredClientCapabilityError,
} from '@modelcontextprotocol/server';
import { NotFoundError, UserError } from '../../support/errors.ts';
import type { ServingOptions } from './options.ts';
import { modernTasks } from './tasks-modern.ts';

export const isListenRequest = (message: unknown): message is JSONRPCRequest =>
  (message as JSONRPCRequest | undefined)?.method === 'subscriptions/listen' && isJSONRPCRequest(message);

/** The resources that a `subscriptions/listen` request names. The SDK refuses a malformed one. */
export function listenedUris({ params }: JSONRPCRequest): string[] {
  const uris = (params?.notifications as { resourceSubscriptions?: unknown } | undefined)?.resourceSubscriptions;
  return Array.isArray(uris) && uris.every((uri) => typeof uri === 'string') ? [...new Set(uris)] : [];
}

/** Only a client that has declared the tasks extension may listen for tasks. */
function checkTaskIds({ params }: JSONRPCRequest): void {
  const { taskIds } = Object(params?.notifications);
  const capabilities = params?._meta?.[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined;
  if (!Array.isArray(taskIds) || taskIds.length === 0 || modernTasks.isDeclaredBy(capabilities)) return;
  throw new MissingRequiredClientCapabilityError(
    { requiredCapabilities: { extensions: modernTasks.capabilities.extensions } },
    'Listening for taskIds needs the tasks extension. Declare it, or leave taskIds out.',
  );
}

/** The resources that one connection watches. */
export class Subscriptions {
  readonly #watches = new Map<string, Promise<() => void>>();
  #closed = false;

  constructor(
    private readonly options: ServingOptions,
    private readonly onChange: (uri: string) => void,
  ) {}

  async add(uri: string): Promise<void> {
    if (this.#closed) return;
    this.#checkRoomFor([uri]);
    const { gateway, caller, connections } = this.options;
    const watch =
      this.#watches.get(uri) ?? gateway.watchResource(uri, caller, () => this.onChange(uri), connections?.isListening);
    this.#watches.set(uri, watch);
    try {
      await watch;
    } catch (error) {
      if (this.#watches.get(uri) === watch) this.#watches.delete(uri);
      throw error;
    }
  }

  /** Watches what the request names, and returns it less the unknown resources, so that its acknowledgement is true. */
  async listen(request: JSONRPCRequest): Promise<JSONRPCRequest> {
    checkTaskIds(request);
    const uris = listenedUris(request);
    if (uris.length === 0) return request;
    this.#checkRoomFor(uris);
    const outcomes = await Promise.allSettled(uris.map((uri) => this.add(uri)));
    for (const outcome of outcomes) {
      if (outcome.status === 'rejected' && !(outcome.reason instanceof NotFoundError)) throw outcome.reason;
    }
    const resourceSubscriptions = uris.filter((_, index) => outcomes[index]?.status === 'fulfilled');
    const notifications = { ...(request.params?.notifications as object), resourceSubscriptions };
    return { ...request, params: { ...request.params, notifications } };
  }

  remove(uri: string): void {
    // A watch that failed to start was reported by `add`.
    this.#watches.get(uri)?.then(
      (stop) => stop(),
      () => {},
    );
    this.#watches.delete(uri);
  }

  close(): void {
    this.#closed = true;
    for (const uri of this.#watches.keys()) this.remove(uri);
  }

  #checkRoomFor(uris: readonly string[]): void {
    const { maxSubscriptions } = this.options.limits;
    if (this.#watches.size + uris.filter((uri) => !this.#watches.has(uri)).length <= maxSubscriptions) return;
    throw new UserError(
      `A connection may subscribe to at most ${maxSubscriptions} resources. Drop some, or raise limits.maxSubscriptions.`,
    );
  }
}
