import { breakable, escapeMarkup, withoutFinalNewline, wrapped } from './text.ts';
import type { Dialog, DialogBackend } from './types.ts';

/** Qt guesses whether a label is HTML, so each one is made HTML. */
function html(text: string, whiteSpace: 'pre' | 'pre-wrap' = 'pre-wrap'): string {
  const body = escapeMarkup(text).replaceAll('\\', '&#92;').replaceAll('\n', '<br>');
  return `<qt><div align="left" style="white-space:${whiteSpace}">${body}</div></qt>`;
}

const WORD_JOINER = '\u2060';

/** Qt takes its own options, such as `-plugin`, from anywhere in the arguments, even after `--`. */
const operand = (text: string) => (/^--?[a-z]/i.test(text) ? WORD_JOINER + text : text);

function options({ kind, message, choices = [], defaultValue = '' }: Dialog): string[] {
  switch (kind) {
    case 'confirmation':
      return [`--yesno=${html(breakable(message))}`];
    case 'approval':
      // In a message box Return means Yes. Swapped labels would make Yes exit with 1, as a lost display does.
      // The marks keep a stray "y", typed as the dialog takes the focus, from selecting Yes.
      return [`--menu=${html(message, 'pre')}`, '--default=✗ No', '--', 'no', '✗ No', 'yes', '✓ Yes'];
    case 'alert':
      return [`--msgbox=${html(breakable(message))}`];
    case 'input':
      // This label alone takes `&` for a keyboard shortcut.
      return [`--inputbox=${html(wrapped(message).replaceAll('&', '&&'))}`, '--', operand(defaultValue)];
    case 'password':
      return [`--password=${html(breakable(message))}`];
    case 'choice':
      return [
        `--menu=${html(wrapped(message))}`,
        '--',
        ...choices.flatMap((choice, index) => [String(index), operand(choice)]),
      ];
    case 'multi_check':
      return [
        ...[`--checklist=${html(wrapped(message))}`, '--separate-output', '--'],
        ...choices.flatMap((choice, index) => [String(index), operand(choice), 'off']),
      ];
  }
}

/** Qt exits with 1, like Cancel, when it loses the display or rejects an option. */
const FAILURE = /connection broke|XIO: +fatal|Unknown option/i;

export const kdialog: DialogBackend = {
  invocation: (dialog) => ({
    // In a title, Qt shows `[*]` only when it is doubled.
    argv: ['kdialog', `--title=${dialog.title.replaceAll('[*]', '[*][*]')}`, ...options(dialog)],
    env: { QT_FORCE_STDERR_LOGGING: '1' },
  }),
  read({ kind }, code, { stdout, stderr }) {
    if (code > 2 || (code !== 0 && FAILURE.test(stderr))) return undefined;
    if (kind === 'confirmation' && code < 2) return { kind: 'answered', value: code === 0 ? 'yes' : 'no' };
    if (code !== 0) return { kind: 'cancelled' };
    const value = withoutFinalNewline(stdout);
    return { kind: 'answered', value: kind === 'input' ? value.replace(WORD_JOINER, '') : value };
  },
};
