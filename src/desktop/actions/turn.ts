import { isGuarded } from '../../linux/dialogs/guard.ts';
import { UserError } from '../../support/errors.ts';
import { becomes } from '../../support/waiting.ts';
import type { InputTurn } from '../screen.ts';
import type { Connection, Element, View } from '../types.ts';
import { nameWidget } from '../view/format.ts';

const POLL_MS = 20;

/** All that one action works with. Call `check` just before anything that changes the desktop. */
export interface Turn extends InputTurn, Connection {
  readonly view: View;
}

export function turnOf(connection: Connection, view: View, signal: AbortSignal): Turn {
  function check(): void {
    signal.throwIfAborted();
    if (!isGuarded(connection.env)) return;
    throw new UserError(
      'A dialog is waiting for the user to answer it, so input has stopped. Only the user may answer it. ' +
        'When it has closed, look again and retry.',
    );
  }
  async function insertText(text: string): Promise<boolean> {
    const field = await view.focused(signal);
    if (!field) return false;
    const { accessibility } = connection;
    const { address, role } = field.widget;
    // Qt also calls the filler inside a focused text area focused.
    const [target = address] = role === 'filler' ? await accessibility.ancestors(address, signal) : [];
    check();
    return accessibility.insertText(target, text, signal);
  }
  return { ...connection, view, signal, check, insertText };
}

/** Asks less often than the X11 driver does, since the application itself must answer. */
export const comesTrue = (condition: () => Promise<boolean>, ms: number, signal: AbortSignal): Promise<boolean> =>
  becomes(condition, ms, signal, POLL_MS);

export const labelOf = ({ ref, widget }: Element): string => `${ref} ${nameWidget(widget)}`;
