import { UserError } from '../../support/errors.ts';
import { isDatePart } from '../atspi/hypertext.ts';
import { quote } from '../view/format.ts';
import { FieldText, isEditable, isInDocument, isSheetCell } from './field-text.ts';
import { focusElement } from './focus.ts';
import { enabledElement } from './places.ts';
import { checkedText, insert, type } from './text.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

const VALUE_MS = 500;
const KEYS_MS = 3000;

export async function setValue(ref: string, value: string, turn: Turn): Promise<void> {
  const { accessibility, signal } = turn;
  const element = await enabledElement(ref, turn);
  const { address } = element.widget;
  const holdsNumber = element.widget.value !== undefined || isDatePart(element.widget);
  if (!holdsNumber || isSheetCell(element)) {
    const text = checkedText(value);
    const held = await FieldText.of(element, turn);
    if (held && (await insert(element, held, text, true, turn))) await held.confirm(text, !isInDocument(element));
    else await type({ ref }, text, { clearFirst: true }, turn);
    return;
  }
  const number = value.trim() ? Number(value) : Number.NaN;
  if (!Number.isFinite(number)) throw new UserError(`${labelOf(element)} holds a number. Give one.`);
  turn.check();
  await accessibility.setValue(address, number, signal);
  let now: number | undefined;
  const hasArrived = async () => {
    const widget = await accessibility.read(address, signal);
    now = widget?.value;
    return !widget || (now !== undefined && Math.abs(now - number) < 1e-6);
  };
  if (await comesTrue(hasArrived, VALUE_MS, signal)) return;
  if (isDatePart(element.widget)) {
    await focusElement(element, turn);
    // Or the digits would be added to those last typed there.
    await turn.screen.pressKey('Delete', [], turn);
    await turn.screen.typeText(String(number), turn);
    if (await comesTrue(hasArrived, KEYS_MS, signal)) return;
  }
  throw new UserError(
    `${labelOf(element)} did not take ${number}, and now holds ${now ?? 'nothing'}. Give a value in its range.`,
  );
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
