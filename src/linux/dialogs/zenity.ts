import { breakable, escapeBackslashes, escapeMarkup, withoutFinalNewline, wrapped } from './text.ts';
import type { Dialog, DialogBackend } from './types.ts';

// By default No, Escape and "cannot open display" all exit with 1.
const NO = 10;
const CLOSED = 11;
const env = { ZENITY_CANCEL: String(NO), ZENITY_ESC: String(CLOSED) };

const markup = (text: string) => `--text=${escapeBackslashes(escapeMarkup(text))}`;

/** An entry's label is not markup, but takes `_` for a keyboard shortcut. */
const entryLabel = (text: string) => `--text=${escapeBackslashes(wrapped(text)).replaceAll('_', '__')}`;

const LIST = ['--list', '--hide-header', '--width=480', '--height=400'];
const COLUMNS = ['--column=Index', '--column=Choice'];

function options({ kind, message, defaultValue = '' }: Dialog): string[] {
  switch (kind) {
    case 'confirmation':
      return ['--question', markup(breakable(message))];
    case 'approval':
      return ['--question', '--default-cancel', '--no-wrap', markup(message)];
    case 'alert':
      return ['--info', markup(breakable(message))];
    case 'input':
      return ['--entry', entryLabel(message), `--entry-text=${defaultValue}`];
    case 'password':
      return ['--entry', '--hide-text', entryLabel(message)];
    case 'choice':
      return [...LIST, ...COLUMNS, '--hide-column=1', '--print-column=1', markup(wrapped(message))];
    case 'multi_check':
      return [
        ...[...LIST, '--checklist', '--column=Chosen', ...COLUMNS],
        ...['--hide-column=2', '--print-column=2', '--separator=\n', markup(wrapped(message))],
      ];
  }
}

/** Rows go through stdin, where none can be taken for an option. */
function rows({ kind, choices }: Dialog): string | undefined {
  return choices?.map((choice, index) => `${kind === 'multi_check' ? 'FALSE\n' : ''}${index}\n${choice}\n`).join('');
}

export const zenity: DialogBackend = {
  invocation: (dialog) => ({
    argv: ['zenity', `--title=${dialog.title}`, ...options(dialog)],
    env,
    stdin: rows(dialog),
  }),
  read({ kind }, code, { stdout }) {
    const isQuestion = kind === 'confirmation' || kind === 'approval';
    if (code === 0) return { kind: 'answered', value: isQuestion ? 'yes' : withoutFinalNewline(stdout) };
    if (code === NO && isQuestion) return { kind: 'answered', value: 'no' };
    return code === NO || code === CLOSED ? { kind: 'cancelled' } : undefined;
  },
};
