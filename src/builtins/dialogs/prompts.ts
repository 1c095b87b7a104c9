import type { Prompt } from '../../catalog/prompt.ts';

const steps = (name: string, description: string, lines: readonly string[]): Prompt => ({
  name,
  description,
  parameters: {},
  render: () => [{ role: 'user', content: { type: 'text', text: lines.join('\n') } }],
});

export const prompts = [
  steps('interactive_script_creation', 'Ask what a script should do, write it, and offer to run it.', [
    'Help me write a script.',
    '1. With ask_user (op "input"), ask what it should do, and then where to save it.',
    '2. Write it there with file_edit.',
    '3. With ask_user (op "confirmation"), say what it does and ask whether to run it.',
    '4. Only if I confirm, run it with shell_execute and tell me the result.',
    'Stop if I cancel a dialog. If file_edit or shell_execute is not available, show me the script instead.',
  ]),
  steps('open_workspace', 'Ask for a folder and open it on the desktop.', [
    'Open a folder for me.',
    '1. With ask_user (op "input"), ask for its path.',
    '2. Unless I cancel, open it with xdg_open.',
  ]),
];
