import { UserError } from '../../support/errors.ts';
import type { Widget } from '../atspi/types.ts';
import type { Element } from '../types.ts';
import { WHOLE } from '../view/survey.ts';
import { isInDocument, isInSheet } from './field-text.ts';
import { pointOfElement, raise } from './places.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

const FOCUS_MS = 1500;
/** A window takes a moment to hand the focus back to the widget that last had it. */
const REGAIN_MS = 100;

const isTextField = ({ widget }: Element): boolean =>
  widget.states.includes('editable') || ['entry', 'text', 'password text', 'terminal'].includes(widget.role);

const holdsFocus = (widget?: Widget): boolean =>
  widget !== undefined && (widget.states.includes('focused') || widget.children.some(holdsFocus));

/** Gives it the keyboard. A text field that did not have it gets its caret at the end. */
export async function focusElement(element: Element, turn: Turn): Promise<void> {
  const { accessibility, screen, signal } = turn;
  const { address, states, role } = element.widget;
  async function hasFocus(): Promise<boolean> {
    if ((await accessibility.read(address, signal))?.states.includes('focused')) return true;
    // A document leaves the focus to one of its paragraphs or cells.
    return role.startsWith('document') && holdsFocus((await accessibility.tree(address, WHOLE, signal)).root);
  }
  await raise(element.window, turn);
  if (await comesTrue(hasFocus, element.window?.focused ? 0 : REGAIN_MS, signal)) return;
  turn.check();
  const isGrabbed = (await accessibility.grabFocus(address, signal)) && (await comesTrue(hasFocus, FOCUS_MS, signal));
  if (!isGrabbed) {
    // GTK 4 gives the focus only to a click, which would also operate anything but a text field.
    if (!isTextField(element) && role !== 'spin button') {
      throw new UserError(`${labelOf(element)} does not take the focus. Click it, or reach it with the Tab key.`);
    }
    await screen.click(await pointOfElement(element, turn), { button: 'left', count: 1, modifiers: [] }, turn);
    // Not required: a GTK 4 entry may leave the state to a part of itself that it does not show.
    await comesTrue(hasFocus, REGAIN_MS, signal);
  }
  // Taking the focus selects all of a GTK entry, and a click leaves the caret anywhere.
  const isAtEnd = () => accessibility.isCaretAtEnd(address, signal);
  if (!states.includes('editable') || isInSheet(element) || role.startsWith('document')) return;
  // In a paragraph, End goes only to the end of a line, and Ctrl+End to that of the document.
  if (isInDocument(element) && (await accessibility.moveCaretToEnd(address, signal))) return;
  if (isGrabbed && (await isAtEnd())) return;
  await screen.pressKey('End', states.includes('multiline') ? ['ctrl'] : [], turn);
  // An edit through accessibility could overtake the key, and replace what is still selected.
  await comesTrue(isAtEnd, FOCUS_MS, signal);
}

export async function focusWindow(id: string | undefined, turn: Turn): Promise<void> {
  if (id !== undefined) await raise(await turn.view.window(id, turn.signal), turn);
}
