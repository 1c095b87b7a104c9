// One session with a server, on the SDK's client. Loaded only once a server is started.
import {
  Client,
  isInputRequiredResult,
  isSpecType,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import type { Question } from '../catalog/client-link.ts';
import { codeOf, UserError } from '../support/errors.ts';
import { version } from '../support/package.ts';
import { timerMs } from '../support/units.ts';
import { inTime, unlessAborted } from '../support/waiting.ts';
import { faultText, mayServeOnlySse, NotDelivered, OutcomeUnknown, Refused, rootCauseOf, statusOf } from './faults.ts';
import { closeWhenLinkIsLost } from './lost-link.ts';
import { filledIn, type ServerPlan, type Variables } from './plan.ts';
import { startProgram } from './program.ts';
import { httpTransport, stdioTransport } from './transports.ts';

const MAX_ROUNDS = 10;
const GOODBYE_MS = 300;
/** A server may go on with a request that we have given up, and ask a question for it. */
const ABANDONED_MS = 60_000;
const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

/** The call for which a request is sent. */
export interface Sender {
  readonly caller: string;
  readonly signal: AbortSignal;
  onProgress(update: { progress: number; total?: number; message?: string }): void;
  ask(question: Question): Promise<unknown>;
}

/** Sends one request. `answers` go among its parameters, for a 2026 server that has asked for them. */
export type Send<Result> = (client: Client, answers: object, options: RequestOptions) => Promise<Result>;

function questionIn(request: unknown): Question {
  const isForm = isSpecType.ElicitRequest(request) && request.params.mode !== 'url';
  if (isForm || isSpecType.CreateMessageRequest(request)) return request as Question;
  throw new UserError('it asked for something other than a form or a message from the model');
}

export class Connection {
  /** Resolves with why it broke, or with nothing if we closed it. */
  readonly closed: Promise<string | undefined>;
  #client: Client | undefined;
  #transport: Transport | undefined;
  #fault: string | undefined;
  #isClosed = false;
  #tellClosed: (fault: string | undefined) => void = () => {};
  readonly #underWay = new Set<Sender>();
  readonly #abandoned = new Set<Sender>();

  constructor(
    private readonly plan: ServerPlan,
    readonly variables: Variables,
    private readonly onListChanged: () => void,
  ) {
    this.closed = new Promise((resolve) => {
      this.#tellClosed = resolve;
    });
  }

  get client(): Client {
    if (!this.#client || this.#isClosed) throw new UserError(this.#fault ?? 'it was stopped');
    return this.#client;
  }

  get isIdle(): boolean {
    return this.#underWay.size === 0;
  }

  /** Why it broke, which says more than the SDK's error. */
  explain(error: unknown): string {
    return faultText(this.#fault ?? error);
  }

  async open(signal: AbortSignal): Promise<void> {
    const { url, type, headers } = this.plan.entry;
    const overHttp = (kind: 'http' | 'sse') => (onFault: (fault: string) => void) =>
      httpTransport(kind, url ?? '', filledIn(headers, this.variables), onFault);
    if (type === 'sse') return this.#shakeHands(overHttp('sse'), 'legacy', signal);
    if (type === 'http') {
      return this.#shakeHands(overHttp('http'), 'auto', signal).catch((error) => {
        if (!mayServeOnlySse(error)) throw error;
        return this.#shakeHands(overHttp('sse'), 'legacy', signal).catch(() => Promise.reject(error));
      });
    }
    const overStdio = async (onFault: (fault: string) => void) =>
      stdioTransport(await startProgram(this.plan, this.variables), onFault);
    // Some 2025 servers exit on the probe for the 2026 revision, so only one that refuses 2025 is probed.
    return this.#shakeHands(overStdio, 'legacy', signal).catch((error) => {
      if (!(error instanceof ProtocolError)) throw error;
      return this.#shakeHands(overStdio, 'auto', signal);
    });
  }

  async request<Result>(send: Send<Result>, sender: Sender, timeoutSeconds: number): Promise<Result> {
    const { client } = this;
    const options = {
      signal: sender.signal,
      timeout: timerMs(timeoutSeconds),
      resetTimeoutOnProgress: true,
      onprogress: sender.onProgress.bind(sender),
      allowInputRequired: true,
    };
    this.#underWay.add(sender);
    try {
      let answers = {};
      for (let round = 0; round < MAX_ROUNDS; round++) {
        const result = await send(client, answers, options).catch((error) => {
          throw this.#failureOf(error, sender, timeoutSeconds, round === 0);
        });
        if (!isInputRequiredResult(result)) return result;
        const inputResponses: Record<string, unknown> = {};
        for (const [key, request] of Object.entries(result.inputRequests ?? {})) {
          inputResponses[key] = await sender.ask(questionIn(request));
        }
        answers = { inputResponses, requestState: result.requestState };
      }
      throw new Refused(`it asked ${MAX_ROUNDS} rounds of questions`);
    } finally {
      this.#underWay.delete(sender);
    }
  }

  /** Requests under way fail with `fault`. */
  async close(fault?: string): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#fault ??= fault;
    this.#tellClosed(this.#fault);
    this.#fault ??= 'it was stopped';
    const transport = this.#transport;
    // A session that cannot be ended expires by itself.
    if (transport instanceof StreamableHTTPClientTransport)
      await inTime(GOODBYE_MS, transport.terminateSession()).catch(() => {});
    await transport?.close();
  }

  async #shakeHands(
    openTransport: (onFault: (fault: string) => void) => Promise<Transport>,
    mode: 'legacy' | 'auto',
    signal: AbortSignal,
  ): Promise<void> {
    this.#fault = undefined;
    const transport: Transport = await openTransport((fault) => {
      if (this.#transport === transport) this.#fault ??= fault;
    });
    this.#transport = transport;
    const client = this.#newClient(mode);
    try {
      // The SDK waits for an SSE endpoint event with neither a time limit nor a signal.
      await unlessAborted(client.connect(transport, { signal }), signal);
    } catch (error) {
      this.#transport = undefined;
      await transport.close();
      throw error;
    }
    this.#client = client;
    closeWhenLinkIsLost(client);
    client.onclose = () => void this.close('the connection to it was lost');
  }

  /** It declares no roots, since a server would take a client's in place of the folders that its entry names. */
  #newClient(mode: 'legacy' | 'auto'): Client {
    const onChange = { autoRefresh: false, debounceMs: 0, onChanged: this.onListChanged };
    const client = new Client(
      { name: 'sysgate', version },
      {
        versionNegotiation: { mode },
        capabilities: { elicitation: { form: {} }, sampling: {} },
        listChanged: { tools: onChange, prompts: onChange, resources: onChange },
      },
    );
    const relay = (request: unknown) => this.#onlySender().ask(questionIn(request)) as Promise<never>;
    client.setRequestHandler('elicitation/create', relay);
    client.setRequestHandler('sampling/createMessage', relay);
    return client;
  }

  /** A 2025 server does not say which request a question is for, and a guess could show it to the wrong person. */
  #onlySender(): Sender {
    const [sender, another] = this.#underWay;
    const mayBeForAnother = another || [...this.#abandoned].some(({ caller }) => caller !== sender?.caller);
    if (sender && !mayBeForAnother) return sender;
    throw new UserError(
      'sysgate cannot tell which call this question is for. Try again when no other call is under way.',
    );
  }

  #failureOf(error: unknown, sender: Sender, timeoutSeconds: number, isFirstRound: boolean): unknown {
    if (error instanceof ProtocolError) return new Refused(faultText(error));
    const isGivenUp = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
    if (isGivenUp) {
      this.#abandoned.add(sender);
      setTimeout(() => this.#abandoned.delete(sender), ABANDONED_MS).unref();
    }
    if (sender.signal.aborted) return error;
    if (isGivenUp) {
      const silence = `it was silent for ${timeoutSeconds} s (timeoutSeconds)`;
      // It may hang for good. The next call starts it anew.
      if (this.#underWay.size === 1) void this.close(silence);
      return new OutcomeUnknown(silence);
    }
    const [fault, status] = [this.explain(error), Number(statusOf(error))];
    const hasLostSession = (status === 404 || status === 400) && this.#transport?.sessionId !== undefined;
    const isUnreachable = NEVER_CONNECTED.includes(codeOf(rootCauseOf(error)) ?? '');
    if (hasLostSession || isUnreachable) void this.close(fault);
    if (isFirstRound && (hasLostSession || isUnreachable)) return new NotDelivered(fault);
    return status >= 400 && status < 500 ? new Refused(fault) : new OutcomeUnknown(fault);
  }
}
