// Picks an option of a drop-down list. Toolkits differ in which way works, and some report success for a way that does
// nothing, so each is tried in turn until the list shows the option.
import { UserError } from '../../support/errors.ts';
import type { TreeLimits, Widget } from '../atspi/types.ts';
import type { Element } from '../types.ts';
import { orRefusal } from '../view/absent.ts';
import { quote } from '../view/format.ts';
import { named } from '../view/windows.ts';
import { click } from './click.ts';
import { focusElement } from './focus.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

const WITH_OPTIONS: TreeLimits = { maxDepth: 14, maxNodes: 2000, deadlineMs: 5000, includeHidden: true };
const OPTION_ROLE = /^(.*menu item|list item|table cell|radio button|page tab)$/;
const SHOWN_MS = 1500;
const OPEN_SECONDS = 3;
const MAX_LISTED = 30;

const nameOf = (widget: Widget): string => widget.name || widget.text || widget.children.map(nameOf).join('');

/** A GTK 4 drop-down may draw what is chosen as a list of that one item, and have no other list until it is open. */
const showsChoice = ({ role, states, children }: Widget): boolean =>
  role === 'list' && children.length === 1 && !states.includes('hidden');

function optionsIn(holder: Widget, isInDropDown = holder.role === 'combo box'): Widget[] {
  return holder.children.flatMap((child) => {
    if (isInDropDown && showsChoice(child)) return [];
    return OPTION_ROLE.test(child.role) ? child : optionsIn(child, isInDropDown);
  });
}

async function optionsOf({ widget }: Element, { accessibility, signal }: Turn): Promise<Widget[]> {
  const { root } = await accessibility.tree(widget.address, WITH_OPTIONS, signal);
  return root ? optionsIn(root) : [];
}

function theOption(holder: Element, options: readonly Widget[], wanted: string): Widget {
  const [option, other] = named(options, wanted, (known) => [nameOf(known)]);
  if (option && (!other || nameOf(other) === nameOf(option))) return option;
  const names = options.slice(0, MAX_LISTED).map((known) => quote(nameOf(known)));
  const list = `${names.join(', ') || 'none'}${options.length > MAX_LISTED ? ' and more' : ''}`;
  throw new UserError(`${labelOf(holder)} has no one option that fits ${quote(wanted)}. Its options: ${list}.`);
}

async function isChosen(holder: Element, option: Widget, { accessibility, signal }: Turn): Promise<boolean> {
  if (holder.widget.role === 'combo box') {
    const now = await accessibility.read(holder.widget.address, signal);
    return (now?.text || now?.name) === nameOf(option);
  }
  const states = (await accessibility.read(option.address, signal))?.states ?? [];
  return states.includes('checked') || states.includes('selected');
}

async function stepTo(option: Widget, options: readonly Widget[], turn: Turn): Promise<void> {
  const reachable = options.filter(({ states }) => !states.includes('disabled'));
  await turn.screen.pressKey('Home', [], turn);
  for (let step = 0; step < reachable.indexOf(option); step++) await turn.screen.pressKey('Down', [], turn);
}

/** For a list that has no options until it is open. GTK 4 then puts them below it, and a web page anywhere. */
async function chooseFromOpenList(holder: Element, wanted: string, turn: Turn): Promise<void> {
  const { view, screen, signal } = turn;
  await click({ ref: holder.ref }, {}, turn);
  try {
    await comesTrue(async () => (await optionsOf(holder, turn)).length > 0, SHOWN_MS, signal);
    const options = await optionsOf(holder, turn);
    if (options.length === 0) {
      const { ref } = await view.wait({ windowId: holder.window?.id }, { name: wanted }, OPEN_SECONDS, signal);
      return await click({ ref }, {}, turn);
    }
    await stepTo(theOption(holder, options, wanted), options, turn);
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
  if (options.length === 0 && isDropDown) return chooseFromOpenList(holder, wanted, turn);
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
