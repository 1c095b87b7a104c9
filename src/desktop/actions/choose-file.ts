// Gives a file to a button that asks for one, such as a page's upload field: clicks it, and answers its dialog.
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../support/errors.ts';
import type { NativeWindow } from '../screen.ts';
import type { Element } from '../types.ts';
import { orRefusal } from '../view/absent.ts';
import { quote } from '../view/format.ts';
import { listWindows } from '../view/windows.ts';
import { click } from './click.ts';
import { isEditable } from './field-text.ts';
import { existingPath } from './paths.ts';
import { ancestorsOf, raise } from './places.ts';
import { BEFORE_SUBMIT_MS, type } from './text.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

const OPEN_MS = 15_000;
const READY_MS = 3000;
const SHOWN_SECONDS = 3;
const CLOSE_MS = 10_000;

async function openDialog(button: Element, turn: Turn): Promise<NativeWindow> {
  const { screen, signal } = turn;
  const known = new Set((await screen.windows(signal)).map(({ id }) => id));
  await click({ ref: button.ref }, {}, turn);
  let dialog: NativeWindow | undefined;
  const hasOpened = async () => {
    dialog = (await screen.windows(signal)).find(({ id }) => !known.has(id));
    return dialog !== undefined;
  };
  await comesTrue(hasOpened, OPEN_MS, signal);
  if (dialog) return dialog;
  throw new UserError(`${labelOf(button)} was clicked, and opened no file dialog. Look at what it did.`);
}

/** The keys that follow must not answer any other question that the button may have asked. */
async function isFileDialog(dialog: NativeWindow, { view, signal }: Turn): Promise<boolean> {
  const elements = await view.within({ windowId: dialog.id }, signal);
  const has = (role: RegExp) => elements.some(({ widget }) => role.test(widget.role));
  const hasListAndField = has(/^(list|table|tree|tree table)$/) && elements.some(isEditable);
  return has(/^file chooser$/) || (hasListAndField && !has(/^document/));
}

const isInPage = async (button: Element, turn: Turn): Promise<boolean> =>
  (await ancestorsOf(button, turn)).some(({ role }) => role === 'document web');

async function answer(dialog: NativeWindow, button: Element, path: string, turn: Turn): Promise<void> {
  const { view, screen, signal } = turn;
  const isReadable = await comesTrue(async () => !(await view.unreadiness(dialog.id, signal)), READY_MS, signal);
  // A browser may leave its file dialog out of accessibility, but not a window that its page opens.
  if (!(await (isReadable ? isFileDialog(dialog, turn) : isInPage(button, turn)))) {
    throw new UserError(
      `${labelOf(button)} opened ${quote(dialog.title)}, which is no file dialog. Answer or close it.`,
    );
  }
  await raise(dialog, turn);
  const focused = await view.focused(signal);
  // GTK shows its field for a path only on this key.
  if (!focused || !isEditable(focused)) await screen.pressKey('l', ['ctrl'], turn);
  await type({ windowId: dialog.id }, path, { clearFirst: true, submit: isReadable }, turn);
  if (isReadable) return;
  // Return cancels such a dialog, so this presses its Open button.
  await sleep(BEFORE_SUBMIT_MS, undefined, { signal });
  await screen.pressKey('o', ['alt'], turn);
}

/** The result is a remark, if nothing shows that the file was taken. */
export async function chooseFile(button: Element, given: string, turn: Turn): Promise<string | undefined> {
  const { view, screen, signal } = turn;
  const path = existingPath(given, turn.env);
  if (/\p{Cc}/u.test(path)) throw new UserError('A path with a control character cannot be typed. Rename the file.');
  const dialog = await openDialog(button, turn);
  await answer(dialog, button, path, turn);
  const isClosed = async () => !(await listWindows(screen, signal)).some(({ id }) => id === dialog.id);
  if (!(await comesTrue(isClosed, CLOSE_MS, signal))) {
    throw new UserError(
      `The dialog ${quote(dialog.title)} did not take ${quote(path)}, and is still open. Look at it.`,
    );
  }
  const name = basename(path);
  const shown = await orRefusal(view.wait({ windowId: button.window?.id }, { contains: name }, SHOWN_SECONDS, signal));
  if (shown instanceof UserError)
    return `The dialog closed, but nothing shows ${quote(name)} yet. Check that it was taken.`;
  return undefined;
}
