import type { ToolContext } from '../../catalog/tool.ts';
import { defineTool } from '../../catalog/tool.ts';
import { type Dialogs, NoDialogError } from '../../linux/dialogs/index.ts';
import type { Answer, BackendChoice, Dialog } from '../../linux/dialogs/types.ts';
import { UserError } from '../../support/errors.ts';
import { askThroughClient } from './elicitation.ts';

const OPERATIONS = ['confirmation', 'choice', 'multi_check', 'input', 'alert', 'password'] as const;
const MAX_CHOICES = 200;

type Operation = (typeof OPERATIONS)[number];

function checkedChoices(op: Operation, choices: readonly string[] = []): readonly string[] | undefined {
  if (op !== 'choice' && op !== 'multi_check') return undefined;
  if (choices.length === 0) throw new UserError(`op "${op}" needs choices, such as ["Red", "Green"].`);
  if (choices.length > MAX_CHOICES)
    throw new UserError(`choices has ${choices.length} items; give at most ${MAX_CHOICES}.`);
  if (choices.some((choice) => !choice.trim())) throw new UserError('One of the choices is empty. Give each a label.');
  return choices;
}

/** The fields that hold the answer. `value` is absent when there was none. */
function answerFields(op: Operation, value: string | undefined, choices: readonly string[] = []) {
  const indices = (value?.match(/\d+/g) ?? []).map(Number);
  const selected = indices.map((index) => choices[index]);
  switch (op) {
    case 'confirmation':
      return { confirmed: value === 'yes' };
    case 'choice':
      return { selected: selected[0] ?? null, index: indices[0] ?? -1 };
    case 'multi_check':
      return { selected, indices };
    case 'alert':
      return { acknowledged: value !== undefined };
    default:
      return { [op]: value ?? null };
  }
}

export function askUser(dialogs: Dialogs, choice: BackendChoice) {
  async function ask(dialog: Dialog, { signal, client, call }: ToolContext): Promise<Answer & { backend: string }> {
    try {
      return await dialogs.ask(dialog, signal, choice);
    } catch (error) {
      if (!(error instanceof NoDialogError) || call.isTask || !client?.supports('elicitation/create')) throw error;
      if (dialog.kind !== 'password') return { ...askThroughClient(dialog, client), backend: 'elicitation' };
      throw new UserError(`${error.message}\nA password is never asked for through the MCP client.`);
    }
  }

  return defineTool({
    name: 'ask_user',
    description:
      'Ask the user a question in a dialog and wait for the answer: confirm yes or no, choose one or several ' +
      'options, type text, acknowledge an alert, or enter a password.',
    annotations: { readOnlyHint: true, openWorldHint: false },
    parameters: {
      op: { type: 'string', description: 'The kind of dialog.', enum: OPERATIONS },
      title: { type: 'string', description: 'The window title.', default: 'sysgate', maxLength: 200 },
      message: { type: 'string', description: 'The question, as plain text.', maxLength: 4000 },
      choices: {
        type: 'array',
        items: 'string',
        description: 'The options, for choice and multi_check.',
        required: false,
        maxLength: 500,
      },
      default_value: { type: 'string', description: 'The initial text, for input.', required: false, maxLength: 4000 },
      timeout: { type: 'number', description: 'Seconds to wait for an answer.', default: 300, min: 1, max: 86_400 },
    },
    async run({ op, title, message, default_value: defaultValue, timeout, ...args }, context) {
      const choices = checkedChoices(op, args.choices);
      if (op === 'password') context.call.keepResultSecret();
      const answer = await ask({ kind: op, title, message, choices, defaultValue, timeoutSeconds: timeout }, context);
      const value = answer.kind === 'answered' ? answer.value : undefined;
      // zenity lets a person press OK with no row selected.
      const cancelled = answer.kind === 'cancelled' || (op === 'choice' && value === '');
      return JSON.stringify({
        ...answerFields(op, value, choices),
        cancelled,
        timed_out: answer.kind === 'timeout',
        backend: answer.backend,
      });
    },
  });
}
