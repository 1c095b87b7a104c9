// The options of a list, and the keys that reach one of them.
import { UserError } from '../../support/errors.ts';
import type { TreeLimits, Widget } from '../atspi/types.ts';
import type { Element } from '../types.ts';
import { quote } from '../view/format.ts';
import { isGtk4 } from '../view/nodes.ts';
import { named } from '../view/windows.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

const WITH_OPTIONS: TreeLimits = { maxDepth: 14, maxNodes: 2000, deadlineMs: 5000, includeHidden: true };
const OPTION_ROLE = /^(.*menu item|list item|table cell|radio button|page tab)$/;
const MAX_LISTED = 30;
/** GTK 4 makes about 200 options of a list at a time, around the one that has the focus. */
const MAY_HAVE_MORE = 100;
/** About how many options Page_Down passes. */
const PAGE = 10;
const MOVE_MS = 10_000;

export const nameOf = (widget: Widget): string => widget.name || widget.text || widget.children.map(nameOf).join('');

const isFocused = ({ states }: Widget): boolean => states.includes('focused');

/** A GTK 4 drop-down may draw what is chosen as a list of that one item, and have no other list until it is open. */
const showsChoice = ({ role, states, children }: Widget): boolean =>
  role === 'list' && children.length === 1 && !states.includes('hidden');

function optionsIn(holder: Widget, isInDropDown = holder.role === 'combo box'): Widget[] {
  return holder.children.flatMap((child) => {
    if (isInDropDown && showsChoice(child)) return [];
    return OPTION_ROLE.test(child.role) ? child : optionsIn(child, isInDropDown);
  });
}

export async function optionsOf({ widget }: Element, { accessibility, signal }: Turn): Promise<Widget[]> {
  const { root } = await accessibility.tree(widget.address, WITH_OPTIONS, signal);
  return root ? optionsIn(root) : [];
}

export function theOption(holder: Element, options: readonly Widget[], wanted: string): Widget {
  const [option, other] = named(options, wanted, (known) => [nameOf(known)]);
  if (option && (!other || nameOf(other) === nameOf(option))) return option;
  const names = options.slice(0, MAX_LISTED).map((known) => quote(nameOf(known)));
  const list = `${names.join(', ') || 'none'}${options.length > MAX_LISTED ? ' and more' : ''}`;
  throw new UserError(`${labelOf(holder)} has no one option that fits ${quote(wanted)}. Its options: ${list}.`);
}

async function press(key: string, times: number, turn: Turn): Promise<void> {
  for (let count = 0; count < times; count++) await turn.screen.pressKey(key, [], turn);
}

export async function stepTo(option: Widget, options: readonly Widget[], turn: Turn): Promise<void> {
  const reachable = options.filter(({ states }) => !states.includes('disabled'));
  await press('Home', 1, turn);
  await press('Down', reachable.indexOf(option), turn);
}

/** Moves the focus in an open GTK 4 list. A long one has only some options, so each move is planned from those. */
async function stepThroughLongList(holder: Element, wanted: string, turn: Turn): Promise<void> {
  const isWanted = (option: Widget) => nameOf(option).toLowerCase() === wanted.toLowerCase();
  let options: Widget[] = [];
  async function move(key: string, times: number, hasArrived: (focused: Widget) => boolean): Promise<boolean> {
    await press(key, times, turn);
    const isThere = async () => {
      options = await optionsOf(holder, turn);
      return options.filter(isFocused).some(hasArrived);
    };
    return comesTrue(isThere, MOVE_MS, turn.signal);
  }

  let hasMoved = await move('Home', 1, (focused) => focused === options[0]);
  while (hasMoved) {
    const here = options.findIndex(isFocused);
    const from = options.map(nameOf)[here];
    const there = options.findIndex(isWanted);
    if (there === here) return;
    const distance = (there < 0 ? options.length - 1 : there) - here;
    if (distance === 0) break;
    const [key, steps] = [distance > 0 ? 'Down' : 'Up', Math.abs(distance)];
    const isNear = there >= 0 && steps <= 2 * PAGE;
    hasMoved = isNear
      ? await move(key, steps, isWanted)
      : await move(`Page_${key}`, Math.ceil(steps / PAGE), (focused) => nameOf(focused) !== from);
  }
  const fix = 'Give its whole name, or click the list and look.';
  throw new UserError(`No option ${quote(wanted)} was reached in ${labelOf(holder)}. ${fix}`);
}

/** Gives the focus to an option of a list that is open. `options` are those that it has now. */
export function focusOption(holder: Element, options: readonly Widget[], wanted: string, turn: Turn): Promise<void> {
  if (isGtk4(holder.widget.address) && options.length > MAY_HAVE_MORE) return stepThroughLongList(holder, wanted, turn);
  return stepTo(theOption(holder, options, wanted), options, turn);
}
