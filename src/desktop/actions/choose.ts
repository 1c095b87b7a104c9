// Picks an option of a drop-down list. Toolkits differ in which way works, and some report success for a way that does
// nothing, so each is tried in turn until the list shows the option.
import { UserError } from '../../support/errors.ts';
import type { Widget } from '../atspi/types.ts';
import type { Element } from '../types.ts';
import { orRefusal } from '../view/absent.ts';
import { quote } from '../view/format.ts';
import { isGtk4 } from '../view/nodes.ts';
import { click } from './click.ts';
import { focusElement } from './focus.ts';
import { focusOption, nameOf, optionsOf, stepTo, theOption } from './options.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

const SHOWN_MS = 1500;
const OPEN_SECONDS = 3;

async function isChosen(holder: Element, option: Widget, { accessibility, signal }: Turn): Promise<boolean> {
  if (holder.widget.role === 'combo box') {
    const now = await accessibility.read(holder.widget.address, signal);
    return (now?.text || now?.name) === nameOf(option);
  }
  const states = (await accessibility.read(option.address, signal))?.states ?? [];
  return states.includes('checked') || states.includes('selected');
}

/** For a list that has no options until it is open. GTK 4 then puts them below it, and a web page anywhere. */
async function chooseFromOpenList(holder: Element, wanted: string, turn: Turn): Promise<void> {
  const { view, screen, signal } = turn;
  try {
    await comesTrue(async () => (await optionsOf(holder, turn)).length > 0, SHOWN_MS, signal);
    const options = await optionsOf(holder, turn);
    if (options.length === 0) {
      const { ref } = await view.wait({ windowId: holder.window?.id }, { name: wanted }, OPEN_SECONDS, signal);
      return await click({ ref }, {}, turn);
    }
    await focusOption(holder, options, wanted, turn);
    await screen.pressKey('Return', [], turn);
    await comesTrue(async () => (await optionsOf(holder, turn)).length === 0, SHOWN_MS, signal);
  } catch (error) {
    if (error instanceof UserError) await screen.pressKey('Escape', [], turn);
    throw error;
  }
}

/** `holder` is a drop-down list, a list, or a group of radio buttons. */
export async function choose(holder: Element, wanted: string, turn: Turn): Promise<void> {
  const { accessibility, signal } = turn;
  const options = await optionsOf(holder, turn);
  const isDropDown = holder.widget.role === 'combo box';
  if (isDropDown && (options.length === 0 || isGtk4(holder.widget.address))) {
    if (options.length === 0) await click({ ref: holder.ref }, {}, turn);
    return chooseFromOpenList(holder, wanted, turn);
  }
  if (options.length === 0 && holder.widget.role === 'push button') {
    throw new UserError(`${labelOf(holder)} is no field. Click it, or if it asks for a file, give a full path.`);
  }
  if (options.length === 0) throw new UserError(`${labelOf(holder)} is no field, and has no options. Choose a field.`);
  const option = theOption(holder, options, wanted);
  if (option.states.includes('disabled')) throw new UserError(`The option ${quote(nameOf(option))} is disabled.`);
  const isDone = () => isChosen(holder, option, turn);
  if (await isDone()) return;

  const bySelection = () => accessibility.selectOption(holder.widget.address, option.address, signal);
  const action = option.actions.find((name) => /^(select|check|click|toggle)$/i.test(name));
  const byAction = async () => action !== undefined && accessibility.doAction(option.address, action, signal);
  async function byKeys() {
    // A list that cannot be given the focus, as in Qt, takes keys once it is open.
    const mustOpen = (await orRefusal(focusElement(holder, turn))) instanceof UserError;
    if (mustOpen) await click({ ref: holder.ref }, {}, turn);
    await stepTo(option, options, turn);
    if (mustOpen) await turn.screen.pressKey('Return', [], turn);
    return true;
  }
  for (const way of isDropDown ? [bySelection, byAction, byKeys] : [byAction, bySelection]) {
    turn.check();
    if ((await way()) && (await comesTrue(isDone, SHOWN_MS, signal))) return;
  }
  throw new UserError(`${labelOf(holder)} did not take ${quote(nameOf(option))}. Click it, then click the option.`);
}
