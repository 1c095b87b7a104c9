import {
  type Answers,
  AnswerTooLate,
  type AskOptions,
  type ClientLink,
  InputNeeded,
  type Questions,
} from '../../catalog/client-link.ts';
import { answerForm, hasTerminal } from '../terminal.ts';

const TOO_LATE = Symbol('too late');

/** Lets the terminal stand in for an MCP client during one call in this process. */
export async function withTerminalLink<Result>(
  signal: AbortSignal,
  work: (client: ClientLink) => Promise<Result>,
): Promise<Result> {
  const answers = new Map<string, unknown>();
  const client: ClientLink = {
    supports: (method) => method === 'elicitation/create' && hasTerminal(),
    ask<Q extends Questions>(questions: Q, options?: AskOptions) {
      const given = Object.entries(questions).map(([key, question]) => [key, answers.get(JSON.stringify(question))]);
      if (given.some(([, answer]) => answer === TOO_LATE)) throw new AnswerTooLate();
      if (given.some(([, answer]) => answer === undefined)) throw new InputNeeded(questions, options);
      return Object.fromEntries(given) as Answers<Q>;
    },
    log() {},
  };
  for (;;) {
    try {
      return await work(client);
    } catch (error) {
      if (!(error instanceof InputNeeded)) throw error;
      const { withinSeconds } = error.options;
      const deadline = withinSeconds === undefined ? undefined : AbortSignal.timeout(Math.ceil(withinSeconds * 1000));
      for (const question of Object.values(error.questions)) {
        if (question.method !== 'elicitation/create') throw error;
        const answer = await answerForm(question.params, deadline ? AbortSignal.any([signal, deadline]) : signal);
        answers.set(JSON.stringify(question), deadline?.aborted ? TOO_LATE : answer);
      }
    }
  }
}
