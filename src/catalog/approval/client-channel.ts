import { UserError } from '../../support/errors.ts';
import { AnswerTooLate } from '../client-link.ts';
import type { ApprovalChannel } from './channel.ts';

const requestedSchema = {
  type: 'object',
  properties: { approve: { type: 'boolean', title: 'Approve this call', default: false } },
  required: ['approve'],
};

/** Asks the user of the MCP client, with a form (elicitation). */
export const clientChannel: ApprovalChannel = {
  name: 'client',
  maxLength: 8000,
  async ask({ text, timeoutSeconds, definition }, { client, activity }) {
    if (!client?.supports('elicitation/create')) throw new UserError('this client cannot show a form (elicitation)');
    if (activity.isTask) throw new UserError('the call is already a task, so its client cannot be asked');
    const params = { message: `This call needs your approval.\n${text}`, requestedSchema };
    try {
      const { approval } = client.ask(
        { approval: { method: 'elicitation/create', params } },
        { withinSeconds: timeoutSeconds, boundTo: definition },
      );
      if (approval.action === 'cancel') return 'cancelled';
      return approval.action === 'accept' && approval.content?.approve === true ? 'approved' : 'denied';
    } catch (error) {
      if (error instanceof AnswerTooLate) return 'timeout';
      throw error;
    }
  },
};
