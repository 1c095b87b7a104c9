/** A form for the user to fill in (elicitation), a message for the client's model, or the client's roots. */
export type Question =
  | { method: 'elicitation/create'; params: { message: string; requestedSchema: Record<string, unknown> } }
  | { method: 'sampling/createMessage' | 'roots/list'; params: Record<string, unknown> };

export type Questions = Readonly<Record<string, Question>>;

/** `content` is as the client sent it, and need not match the form: check each value that you use. */
export type FormAnswer = { action: 'accept' | 'decline' | 'cancel'; content?: Record<string, unknown> };

export type Answers<Q extends Questions> = {
  [K in keyof Q]: Q[K]['method'] extends 'elicitation/create' ? FormAnswer : Record<string, unknown>;
};

export interface AskOptions {
  /** An answer that took longer than this makes `ask` throw AnswerTooLate. */
  readonly withinSeconds?: number;
  /** Never shown. If it has changed by the time the answer comes, the question is put again. */
  readonly boundTo?: string | number;
}

/** The way back to the MCP client during a request. */
export interface ClientLink {
  /** For `elicitation/create`, whether the client can show a form. */
  supports(method: Question['method']): boolean;
  /**
   * Returns the answers, or throws InputNeeded, after which the request runs again from its start. So ask before
   * doing anything, and word a question the same each time: an answer counts only for the very question that was
   * put, to this caller, for this request and its arguments, and only once.
   */
  ask<const Q extends Questions>(questions: Q, options?: AskOptions): Answers<Q>;
  /**
   * Puts a form and waits for its answer within this request, which may become a task meanwhile. Only a 2025 client
   * can be asked this way. Throws AnswerTooLate after `seconds`.
   */
  showForm?(question: Question, seconds: number, signal: AbortSignal): Promise<FormAnswer>;
  /** Adds a line to the client's log, if it wants one. */
  log(message: string): void;
}

export class AnswerTooLate extends Error {}

/** Thrown to end a request with questions for the client, which repeats the request with its answers. */
export class InputNeeded extends Error {
  constructor(
    readonly questions: Questions,
    readonly options: AskOptions = {},
  ) {
    super('The client must answer a question first.');
  }
}
