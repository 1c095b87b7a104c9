// One request to a server, with its progress, cancellation and questions relayed to the client that made the call.
//
// A 2026 client is asked a question by ending its request, which it then repeats with the answer. The server must not
// get the call twice. So the exchange waits, and the repeat takes it up where it stopped.
import { randomUUID } from 'node:crypto';
import { AnswerTooLate, InputNeeded, type Question } from '../catalog/client-link.ts';
import type { CallContext } from '../catalog/context.ts';
import type { ToolContext } from '../catalog/tool.ts';
import { maskKnown, maskKnownIn } from '../masking/known.ts';
import { UserError } from '../support/errors.ts';
import { shortened } from '../support/quoting.ts';
import { unlessAborted } from '../support/waiting.ts';
import type { Sender } from './connection.ts';

/** As long as a client's answer is taken. */
const ANSWER_SECONDS = 600;
const MAX_OPEN_QUESTIONS = 10;
const MAX_UPDATES_PER_SECOND = 20;
const MAX_STATUS_LENGTH = 200;

type Context = CallContext & Partial<Pick<ToolContext, 'call'>>;

interface OpenQuestion {
  readonly id: string;
  readonly question: Question;
  answer(answer: unknown): void;
  fail(error: unknown): void;
}

/** A server's form says whose it is, so that it cannot pass for a request for approval. */
function asClientSeesIt(question: Question, server: string): Question {
  const { _meta, task, ...params } = maskKnownIn<Record<string, unknown>>(question.params);
  const signed = question.method === 'elicitation/create' && {
    message: `The MCP server "${server}" asks:\n${params.message}`,
  };
  return { method: question.method, params: { ...params, ...signed } } as Question;
}

export class Exchange<Result> implements Sender {
  readonly caller: string;
  /** The latest progress, in words. */
  status = '';
  readonly #result: Promise<Result>;
  readonly #cancelling = new AbortController();
  readonly #questions: OpenQuestion[] = [];
  /** Absent while it waits for its client to come back. */
  #context: Context | undefined;
  #hasEnded = false;
  #wake = () => {};
  #dismissForm: AbortController | undefined;
  #updates = { second: 0, count: 0 };

  constructor(
    private readonly server: string,
    { caller }: CallContext,
    send: (sender: Sender) => Promise<Result>,
  ) {
    this.caller = caller.name;
    this.#result = send(this);
    const end = () => {
      this.#hasEnded = true;
      this.#dismissForm?.abort();
      this.#wake();
    };
    this.#result.then(end, end);
  }

  get signal(): AbortSignal {
    return this.#cancelling.signal;
  }

  readonly cancel = (): void => this.#cancelling.abort();

  onProgress({ progress, total, message }: Parameters<Sender['onProgress']>[0]): void {
    const second = Math.floor(performance.now() / 1000);
    if (second !== this.#updates.second) this.#updates = { second, count: 0 };
    if (++this.#updates.count > MAX_UPDATES_PER_SECOND) return;
    const text = message && shortened(maskKnown(message), MAX_STATUS_LENGTH);
    this.status = text || (total === undefined ? `${progress}` : `${progress} of ${total}`);
    this.#context?.progress?.({ progress, total, message: text });
  }

  ask(question: Question): Promise<unknown> {
    const answering = new Promise((answer, fail) => {
      if (this.#questions.length >= MAX_OPEN_QUESTIONS) throw new UserError('it has too many questions open');
      this.#questions.push({ id: randomUUID(), question: asClientSeesIt(question, this.server), answer, fail });
      this.#wake();
    });
    return unlessAborted(answering, this.signal);
  }

  /** Throws InputNeeded where the client must be asked and come back. */
  async follow(context: Context): Promise<Result> {
    this.#context = context;
    if (context.signal.aborted) this.cancel();
    context.signal.addEventListener('abort', this.cancel);
    try {
      while (!this.#hasEnded) {
        const [open] = this.#questions;
        if (open) await this.#relay(open, context);
        else await new Promise<void>((resolve) => (this.#wake = resolve));
      }
      return await this.#result;
    } finally {
      context.signal.removeEventListener('abort', this.cancel);
      this.#context = undefined;
    }
  }

  /** Whether a request takes this exchange up. Once it has ended, one that brings no answer is a new call. */
  isContinuedBy(context: Context): boolean {
    if (context.caller.name !== this.caller) return false;
    const [open] = this.#questions;
    try {
      if (this.#hasEnded && open) this.#answerIn(context, open);
      return true;
    } catch {
      return false;
    }
  }

  #answerIn({ client, call }: Context, { id, question }: OpenQuestion): unknown {
    if (!client?.supports(question.method)) throw new UserError(`the client cannot answer ${question.method}`);
    if (call?.isTask) throw new UserError('the call is already a task, so its client cannot be asked');
    const isForm = question.method === 'elicitation/create';
    if (!isForm || !client.showForm || this.#hasEnded) return client.ask({ question }, { boundTo: id }).question;
    this.#dismissForm = new AbortController();
    return client.showForm(question, ANSWER_SECONDS, this.#dismissForm.signal);
  }

  async #relay(open: OpenQuestion, context: Context): Promise<void> {
    try {
      open.answer(await this.#answerIn(context, open));
    } catch (error) {
      if (error instanceof InputNeeded) throw error;
      open.fail(error instanceof AnswerTooLate ? new UserError('nobody answered in time') : error);
    }
    this.#questions.shift();
  }
}

/** The exchanges of one server whose clients have been sent a question, by what was asked for. */
export class WaitingExchanges {
  readonly #waiting = new Map<Exchange<unknown>, { request: string; timer: NodeJS.Timeout }>();

  /** For any caller. */
  has(request: () => string): boolean {
    return [...this.#waiting.values()].some((waiting) => waiting.request === request());
  }

  take<Result>(request: () => string, context: Context): Exchange<Result> | undefined {
    for (const [exchange, waiting] of this.#waiting) {
      if (waiting.request !== request() || !exchange.isContinuedBy(context)) continue;
      clearTimeout(waiting.timer);
      this.#waiting.delete(exchange);
      return exchange as Exchange<Result>;
    }
    return undefined;
  }

  /** Gives the result, or keeps the exchange while its client is asked. */
  async follow<Result>(exchange: Exchange<Result>, request: () => string, context: Context): Promise<Result> {
    try {
      return await exchange.follow(context);
    } catch (error) {
      if (!(error instanceof InputNeeded)) throw error;
      const giveUp = () => {
        this.#waiting.delete(exchange);
        exchange.cancel();
      };
      this.#waiting.set(exchange, { request: request(), timer: setTimeout(giveUp, ANSWER_SECONDS * 1000).unref() });
      throw error;
    }
  }
}
