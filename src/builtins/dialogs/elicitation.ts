import { AnswerTooLate, type ClientLink } from '../../catalog/client-link.ts';
import type { Answer, Dialog } from '../../linux/dialogs/types.ts';
import { UserError } from '../../support/errors.ts';

/** Only the field types that every revision of elicitation has: several choices become one checkbox each. */
function fields({ kind, choices = [], defaultValue }: Dialog): Record<string, object> {
  switch (kind) {
    case 'confirmation':
      return { answer: { type: 'boolean', title: 'Yes', default: false } };
    case 'choice':
      return { answer: { type: 'string', title: 'Choice', enum: [...new Set(choices)] } };
    case 'multi_check':
      return Object.fromEntries(
        choices.map((title, index) => [`choice_${index}`, { type: 'boolean', title, default: false }]),
      );
    case 'input':
      return { answer: { type: 'string', title: 'Answer', ...(defaultValue && { default: defaultValue }) } };
    default:
      return {};
  }
}

function valueIn(content: Record<string, unknown>, { kind, choices = [], defaultValue = '' }: Dialog): string {
  const { answer } = content;
  if (kind === 'alert') return '';
  if (kind === 'confirmation' && typeof answer === 'boolean') return answer ? 'yes' : 'no';
  if (kind === 'multi_check')
    return [...choices.keys()].filter((index) => content[`choice_${index}`] === true).join('\n');
  if (kind === 'input' && answer === undefined) return defaultValue;
  if (kind === 'input' && typeof answer === 'string') return answer;
  if (typeof answer === 'string' && choices.includes(answer)) return String(choices.indexOf(answer));
  throw new UserError("The MCP client's answer does not fit the question. Ask the user in the conversation instead.");
}

/** Puts a dialog's question to the user of the MCP client, as a form. */
export function askThroughClient(dialog: Dialog, client: ClientLink): Answer {
  const required = dialog.kind === 'choice' || dialog.kind === 'confirmation' ? ['answer'] : [];
  const params = {
    message: `${dialog.title}\n${dialog.message}`,
    requestedSchema: { type: 'object', properties: fields(dialog), required },
  };
  try {
    const { question } = client.ask(
      { question: { method: 'elicitation/create', params } },
      { withinSeconds: dialog.timeoutSeconds },
    );
    if (question.action === 'accept') return { kind: 'answered', value: valueIn(question.content ?? {}, dialog) };
    const isNo = question.action === 'decline' && dialog.kind === 'confirmation';
    return isNo ? { kind: 'answered', value: 'no' } : { kind: 'cancelled' };
  } catch (error) {
    if (error instanceof AnswerTooLate) return { kind: 'timeout' };
    throw error;
  }
}
