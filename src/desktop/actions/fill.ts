import { UserError } from '../../support/errors.ts';
import type { Element } from '../types.ts';
import { isOn } from '../view/roles.ts';
import { choose } from './choose.ts';
import { chooseFile } from './choose-file.ts';
import { click } from './click.ts';
import { fillParts, partsOf } from './dates.ts';
import { isEditable, isPassword } from './field-text.ts';
import { enabledElement } from './places.ts';
import { type } from './text.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';
import { setValue } from './values.ts';

const EFFECT_MS = 3000;
const PATH = /^~?\//;
const YES = /^(true|yes|on|checked|1)$/i;
const NO = /^(false|no|off|unchecked|0)$/i;

async function setChecked(element: Element, value: string, turn: Turn): Promise<void> {
  if (!YES.test(value) && !NO.test(value)) throw new UserError(`${labelOf(element)} is on or off. Give true or false.`);
  const wanted = YES.test(value);
  if (isOn(element.widget) === wanted) return;
  if (!wanted && element.widget.role.startsWith('radio')) {
    throw new UserError(`${labelOf(element)} goes off only when another of its group is chosen. Set that one to true.`);
  }
  await click({ ref: element.ref }, {}, turn);
  const isSet = async () => {
    const now = await turn.accessibility.read(element.widget.address, turn.signal);
    return !now || isOn(now) === wanted;
  };
  if (await comesTrue(isSet, EFFECT_MS, turn.signal)) return;
  throw new UserError(`${labelOf(element)} is still ${wanted ? 'off' : 'on'} after a click. Look at what it needs.`);
}

/** A browser's number field tells its page only of keys. A toolkit's takes its text as its value when it is left. */
async function fillNumber(element: Element, value: string, turn: Turn): Promise<string | undefined> {
  if (!isEditable(element)) return setValue(element.ref, value, turn).then(() => undefined);
  const remark = await type({ ref: element.ref }, value, { clearFirst: true }, turn);
  await turn.screen.pressKey('Tab', [], turn);
  // The next field could be focused before the key arrives, which would then move on from that one.
  const isLeft = async () =>
    !(await turn.accessibility.read(element.widget.address, turn.signal))?.states.includes('focused');
  await comesTrue(isLeft, EFFECT_MS, turn.signal);
  return remark;
}

/** Gives a field of any kind a value. The result is a remark, if the field changed what it was given. */
export async function fill(ref: string, value: string, turn: Turn): Promise<string | undefined> {
  const element = await enabledElement(ref, turn);
  const parts = await partsOf(element, turn);
  const { role, states } = element.widget;
  if (parts.length > 0) await fillParts(element, parts, value, turn);
  else if (role === 'push button' && PATH.test(value)) return chooseFile(element, value, turn);
  else if (states.includes('checkable')) await setChecked(element, value, turn);
  else if (role === 'slider') await setValue(ref, value, turn);
  else if (role === 'spin button') return fillNumber(element, value, turn);
  else if (isEditable(element) || isPassword(element)) return type({ ref }, value, { clearFirst: true }, turn);
  else await choose(element, value, turn);
  return undefined;
}
