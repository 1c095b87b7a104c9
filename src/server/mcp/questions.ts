import {
  type ClientCapabilities,
  type InputRequests,
  type InputRequiredResult,
  inputRequired,
  isSpecType,
} from '@modelcontextprotocol/server';
import {
  type Answers,
  AnswerTooLate,
  type AskOptions,
  type ClientLink,
  InputNeeded,
  type Question,
  type Questions,
} from '../../catalog/client-link.ts';
import { UserError } from '../../support/errors.ts';
import { msSince, now } from '../../support/stopwatch.ts';
import { type Carrier, digest, type Round, redeemRound, sealRound } from './request-state.ts';
import { formShower, putTimedForm } from './timed-form.ts';

const isAnswerTo: Record<Question['method'], (answer: unknown) => boolean> = {
  'elicitation/create': (answer) => isSpecType.ElicitResult(answer),
  'sampling/createMessage': (answer) => isSpecType.CreateMessageResult(answer),
  'roots/list': (answer) => isSpecType.ListRootsResult(answer),
};

function supports(method: Question['method'], { elicitation, sampling, roots }: ClientCapabilities = {}): boolean {
  if (method === 'sampling/createMessage') return sampling !== undefined;
  if (method === 'roots/list') return roots !== undefined;
  // A client that names no mode predates modes, and shows forms.
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** Answers that come without the state of the round that asked for them are ignored. */
async function believedAnswers(carrier: Carrier): Promise<Round['answers']> {
  const { mcpReq } = carrier.request;
  const state = mcpReq.requestState<string>();
  if (state === undefined) return {};
  const { asked, askedAt, answers } = await redeemRound(state, carrier);
  const tookMs = msSince(askedAt);
  const fresh = Object.entries(asked).map(([key, question]) => [
    question,
    { value: mcpReq.inputResponses?.[key], tookMs },
  ]);
  return { ...answers, ...Object.fromEntries(fresh) };
}

interface Exchange extends Carrier {
  readonly capabilities: ClientCapabilities | undefined;
}

/** Runs work that may ask the client. For a 2025 client the SDK puts the questions and calls the handler again. */
export async function withClientLink<Result>(
  exchange: Exchange,
  work: (client: ClientLink) => Promise<Result>,
): Promise<Result | InputRequiredResult> {
  const { request, capabilities } = exchange;
  const answers = await believedAnswers(exchange);
  const client: ClientLink = {
    supports: (method) => supports(method, capabilities),
    ask<Q extends Questions>(questions: Q, options: AskOptions = {}) {
      const answerTo = (entry: [string, Question]) => answers[digest([entry, options.boundTo])];
      const entries = Object.entries(questions);
      const allowedMs = (options.withinSeconds ?? Infinity) * 1000;
      if (entries.some((entry) => (answerTo(entry)?.tookMs ?? 0) > allowedMs)) throw new AnswerTooLate();
      if (entries.some((entry) => answerTo(entry)?.failed)) throw new UserError('the client failed to show the form');
      const open = entries.filter((entry) => !isAnswerTo[entry[1].method](answerTo(entry)?.value));
      if (open.length > 0) throw new InputNeeded(Object.fromEntries(open), options);
      return Object.fromEntries(entries.map((entry) => [entry[0], answerTo(entry)?.value])) as Answers<Q>;
    },
    showForm: formShower(request),
    // It fails only when the client has gone.
    log: (message) => void request.mcpReq.log('info', message).catch(() => {}),
  };
  for (;;) {
    try {
      return await work(client);
    } catch (error) {
      if (!(error instanceof InputNeeded)) throw error;
      const asked = Object.fromEntries(
        Object.entries(error.questions).map((entry) => [entry[0], digest([entry, error.options.boundTo])]),
      );
      const reply = await putTimedForm(request, error);
      if (!reply) {
        const requestState = await sealRound({ asked, askedAt: now(), answers }, exchange);
        return inputRequired({ inputRequests: error.questions as InputRequests, requestState });
      }
      for (const question of Object.values(asked)) answers[question] = reply;
    }
  }
}
