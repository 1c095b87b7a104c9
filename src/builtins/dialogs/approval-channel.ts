import type { ApprovalChannel } from '../../calls/approvals/channel.ts';
import type { Dialogs } from '../../linux/dialogs/index.ts';
import type { BackendChoice } from '../../linux/dialogs/types.ts';
import { UserError } from '../../support/errors.ts';

// These dialogs do not scroll. This much fits a screen of 1280 by 720.
const COLUMNS = 80;
const ROWS = 28;

const WAITING = "Not run yet: it needs a person's approval, in a dialog that is open on the server's desktop.";

/** Marks a row that continues the one above, so that a long value cannot pose as a line of the request. */
const CONTINUED = '↪ ';

/** In columns, erring on the wide side. A few signs, such as Arabic ligatures and cuneiform, are as wide as a word. */
function widthOf(character: string): number {
  if (/[\u2E3A\u2E3B\uA9C1-\uA9C5\uFDF0-\uFDFF\u{12000}-\u{1254F}]/u.test(character)) return 12;
  return character < '\u0100' ? 1 : 2;
}

function rowsOf(line: string): string[] {
  const rows: string[] = [];
  let row = '';
  let width = 0;
  for (const character of line) {
    if (width + widthOf(character) > COLUMNS) {
      rows.push(row);
      row = CONTINUED;
      width = CONTINUED.length;
    }
    row += character;
    width += widthOf(character);
  }
  return [...rows, row];
}

const rowsIn = (text: string) => text.split('\n').flatMap(rowsOf);

/** Asks the person at the desktop, in a dialog whose default is No. */
export const desktopChannel = (dialogs: Dialogs, choice: BackendChoice): ApprovalChannel => ({
  name: 'desktop',
  maxLength: COLUMNS * ROWS,
  fits: (text) => rowsIn(text).length <= ROWS,
  async ask({ text, timeoutSeconds }, { signal, call }) {
    const rows = rowsIn(text);
    if (rows.length > ROWS) {
      throw new UserError(`the request takes ${rows.length} lines, and a dialog can show only ${ROWS}`);
    }
    const message = ['Approve this call?', '', ...rows].join('\n');
    const dialog = { kind: 'approval', title: 'sysgate: approval needed', message, timeoutSeconds } as const;
    const answer = await call.awaitPerson(WAITING, dialogs.ask(dialog, signal, choice));
    if (answer.kind !== 'answered') return answer.kind;
    return answer.value === 'yes' ? 'approved' : 'denied';
  },
});
