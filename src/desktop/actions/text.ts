import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../support/errors.ts';
import type { Element, KeyTarget } from '../types.ts';
import { quote } from '../view/format.ts';
import { focusElement, focusWindow } from './focus.ts';
import { enabledElement } from './places.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

export const MAX_TYPED_LENGTH = 20_000;
const READ_BACK_MS = 2000;
/** A form may check new text on a timer, and until then ignore Return. GTK's file chooser does. */
const BEFORE_SUBMIT_MS = 400;
/** Longer text may be read only in part, which proves nothing about what was added to it. */
const MAX_READ_BACK_LENGTH = 500_000;

const isPassword = ({ widget }: Element): boolean => widget.role === 'password text';
const isEditable = ({ widget }: Element): boolean => widget.states.includes('editable');
const isMultiline = ({ widget }: Element): boolean => widget.states.includes('multiline');

/** Applications swap signs as they are typed, such as * for × or straight quotes for curly ones. */
const comparable = (text: string): string => text.replace(/[\p{P}\p{Sm}]/gu, '.').replace(/[\u2028\u2029]/g, '\n');

function checkedText(given: string): string {
  if ([...given].length > MAX_TYPED_LENGTH) {
    throw new UserError(`The text is longer than ${MAX_TYPED_LENGTH} characters. Type it in parts.`);
  }
  const text = given.replaceAll('\r\n', '\n');
  if (!/(?![\t\n])[\p{Cc}\p{Cs}]/u.test(text)) return text;
  throw new UserError('The text holds a control character or half of a character. Press special keys by name.');
}

const textOf = async (field: Element | undefined, { accessibility, signal }: Turn): Promise<string | undefined> =>
  field && isEditable(field) && !isPassword(field) ? accessibility.readText(field.widget.address, signal) : undefined;

/** `before` is absent when the text was to replace everything. */
async function readBack(field: Element, text: string, before: string | undefined, turn: Turn): Promise<void> {
  let now: string | undefined;
  const fits = () =>
    now === undefined ||
    (before === undefined ? comparable(now) === comparable(text) : comparable(now).includes(comparable(text)));
  const hasArrived = async () => {
    now = await textOf(field, turn);
    return now === undefined || (fits() && now !== before);
  };
  // Text that replaced a selection of the same text fits without any change.
  if ((await comesTrue(hasArrived, READ_BACK_MS, turn.signal)) || fits()) return;
  throw new UserError(
    `${labelOf(field)} did not take the text as given, and now holds ${quote(now ?? '')}. Nothing was submitted. ` +
      'Check what the field accepts.',
  );
}

async function insert(field: Element, text: string, replaces: boolean, turn: Turn): Promise<boolean> {
  const { accessibility, signal } = turn;
  turn.check();
  const { address } = field.widget;
  return replaces ? accessibility.setText(address, text, signal) : accessibility.insertText(address, text, signal);
}

async function press(text: string, replaces: boolean, turn: Turn): Promise<void> {
  if (replaces) {
    await turn.screen.pressKey('a', ['ctrl'], turn);
    await turn.screen.pressKey('Delete', [], turn);
  }
  if (text) await turn.screen.typeText(text, turn);
}

async function focusedField({ ref, windowId }: KeyTarget, text: string, turn: Turn): Promise<Element | undefined> {
  if (ref === undefined) {
    await focusWindow(windowId, turn);
    // Keys also reach applications that have no accessibility.
    const field = await turn.view.focused(turn.signal).catch((error) => {
      if (error instanceof UserError) return undefined;
      throw error;
    });
    // Tab and Return may take the rest of the text elsewhere.
    return field && (isMultiline(field) ? /\t/ : /[\t\n]/).test(text) ? undefined : field;
  }
  const field = await enabledElement(ref, turn);
  if (/button|check box|menu|label/.test(field.widget.role) && field.widget.role !== 'spin button') {
    throw new UserError(`${labelOf(field)} takes no text. Click it, or choose a text field.`);
  }
  if (text.includes('\n') && isEditable(field) && !isMultiline(field)) {
    throw new UserError(`${labelOf(field)} holds one line. Leave out the line break; to press Return, use submit.`);
  }
  await focusElement(field, turn);
  return field;
}

export async function type(
  target: KeyTarget,
  given: string,
  { clearFirst = false, submit = false }: { clearFirst?: boolean; submit?: boolean },
  turn: Turn,
): Promise<void> {
  const text = checkedText(given);
  const field = await focusedField(target, text, turn);
  const before = await textOf(field, turn);
  if (text || clearFirst) {
    // Only a named field that can be read back is filled directly. Otherwise the application sees each key.
    const isDirect = field && target.ref !== undefined && before !== undefined;
    if (!(isDirect && (await insert(field, text, clearFirst, turn)))) await press(text, clearFirst, turn);
    if (field && before !== undefined && (clearFirst || before.length + text.length <= MAX_READ_BACK_LENGTH)) {
      await readBack(field, text, clearFirst ? undefined : before, turn);
    }
  }
  if (!submit) return;
  if (text) await sleep(BEFORE_SUBMIT_MS, undefined, { signal: turn.signal });
  await turn.screen.pressKey('Return', [], turn);
}

export async function setValue(ref: string, value: string, turn: Turn): Promise<void> {
  const { accessibility, signal } = turn;
  const element = await enabledElement(ref, turn);
  const { address } = element.widget;
  if (element.widget.value === undefined) {
    const text = checkedText(value);
    const isSet = isEditable(element) && !isPassword(element) && (await insert(element, text, true, turn));
    return isSet ? readBack(element, text, undefined, turn) : type({ ref }, text, { clearFirst: true }, turn);
  }
  const number = value.trim() ? Number(value) : Number.NaN;
  if (!Number.isFinite(number)) throw new UserError(`${labelOf(element)} holds a number. Give one.`);
  turn.check();
  await accessibility.setValue(address, number, signal);
  let now: number | undefined;
  const hasArrived = async () => {
    now = (await accessibility.read(address, signal))?.value;
    return now === undefined || Math.abs(now - number) < 1e-6;
  };
  if (await comesTrue(hasArrived, READ_BACK_MS / 4, signal)) return;
  throw new UserError(`${labelOf(element)} did not take ${number}, and now holds ${now}. Give a value in its range.`);
}

export async function selectText(ref: string, wanted: string, turn: Turn): Promise<void> {
  const element = await enabledElement(ref, turn);
  const { address } = element.widget;
  const text = await turn.accessibility.readText(address, turn.signal);
  if (text === undefined) throw new UserError(`${labelOf(element)} has no text that can be read. Choose a text field.`);
  const index = wanted ? text.indexOf(wanted) : -1;
  if (index < 0) throw new UserError(`${labelOf(element)} does not hold ${quote(wanted)}. Read its text again.`);
  if (text.includes(wanted, index + 1)) {
    throw new UserError(`${quote(wanted)} occurs more than once in ${labelOf(element)}. Give more of the text.`);
  }
  if (isEditable(element)) await focusElement(element, turn);
  const start = [...text.slice(0, index)].length;
  turn.check();
  if (await turn.accessibility.selectText(address, start, start + [...wanted].length, turn.signal)) return;
  throw new UserError(`${labelOf(element)} does not let its text be selected. Drag over it, or use shift and arrows.`);
}
