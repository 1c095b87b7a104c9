import { AnswerTooLate, type FormAnswer } from '../../catalog/client-link.ts';
import { UserError } from '../../support/errors.ts';
import type { ApprovalChannel, Verdict } from './channel.ts';

const requestedSchema = {
  type: 'object',
  properties: { approve: { type: 'boolean', title: 'Approve this call', default: false } },
  required: ['approve'],
};

const WAITING = "Not run yet: it needs a person's approval, in a form that is open in the client.";

function verdictOf({ action, content }: FormAnswer): Verdict {
  if (action === 'cancel') return 'cancelled';
  if (action === 'decline') return 'denied';
  // Some clients accept every form unseen. That is no person's answer, so the next channel is tried.
  if (typeof content?.approve !== 'boolean') throw new UserError('the client sent its form back with no yes or no');
  return content.approve ? 'approved' : 'denied';
}

/** Asks the user of the MCP client, with a form (elicitation). */
export const clientChannel: ApprovalChannel = {
  name: 'client',
  maxLength: 8000,
  async ask({ text, timeoutSeconds, revision }, { client, call, signal }) {
    if (!client?.supports('elicitation/create')) throw new UserError('this client cannot show a form (elicitation)');
    if (call.isTask) throw new UserError('the call is already a task, so its client cannot be asked');
    const params = { message: `This call needs your approval.\n${text}`, requestedSchema };
    const form = { method: 'elicitation/create', params } as const;
    try {
      if (client.showForm)
        return verdictOf(await call.awaitPerson(WAITING, client.showForm(form, timeoutSeconds, signal)));
      return verdictOf(client.ask({ approval: form }, { withinSeconds: timeoutSeconds, boundTo: revision }).approval);
    } catch (error) {
      if (error instanceof AnswerTooLate) return 'timeout';
      throw error;
    }
  },
};
