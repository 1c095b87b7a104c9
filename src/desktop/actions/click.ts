import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../support/errors.ts';
import type { Widget } from '../atspi/types.ts';
import type { Point } from '../screen.ts';
import type { Actions, Element, Place } from '../types.ts';
import { quote } from '../view/format.ts';
import { isOffscreen } from '../view/nodes.ts';
import { isOn } from '../view/roles.ts';
import { isSheetCell } from './field-text.ts';
import { enabledElement, inView, pointOf, pointOfElement, raise } from './places.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

/** Not "activate", which submits an entry and opens a row. */
const CLICK_ACTIONS = ['click', 'press', 'toggle', 'jump', 'showmenu', 'check', 'uncheck'];
/** A click on these places the caret or selects, which none of their actions does. */
const POINTED_ROLES = ['table cell', 'list item', 'tree item', 'spin button'];
/** An action that runs a modal dialog answers only when the dialog closes. */
const ANSWER_MS = 1000;
/** A GTK 4 button looks pressed for 250 ms before it acts, and meanwhile ignores being pressed again. */
const GTK4_PRESS_MS = 300;
const GTK3 = /\/libgtk-3\.so/;
const EFFECT_MS = 3000;
const MAX_MENU_ITEMS = 60;
const MENU_STEP_MS = 30;

const actionNamed = ({ actions }: Widget, name: string): string | undefined =>
  actions.find((known) => known.toLowerCase() === name.toLowerCase());

function clickAction(widget: Widget): string | undefined {
  const { role, states } = widget;
  if (POINTED_ROLES.includes(role) || states.includes('editable') || states.includes('hidden')) return undefined;
  return CLICK_ACTIONS.map((name) => actionNamed(widget, name)).find(Boolean);
}

async function runsOn(library: RegExp, { window }: Element): Promise<boolean> {
  if (!window?.pid) return false;
  return library.test(await readFile(`/proc/${window.pid}/maps`, 'latin1').catch(() => ''));
}

const isButtonOf = async (library: RegExp, element: Element): Promise<boolean> =>
  /button|menu item/.test(element.widget.role) && runsOn(library, element);

/**
 * Where the pointer does better than the action, and reaches. GTK 3 answers no AT-SPI call while an action's handler
 * runs, so a dialog that it opened could not be read. Qt leaves the menu open, which swallows the next click.
 * GNOME on Wayland shows a menu only in answer to real input.
 */
async function betterPoint(element: Element, turn: Turn): Promise<Point | undefined> {
  const { role } = element.widget;
  const library = role.includes('menu') ? /\/lib(gtk-3|Qt\dWidgets)\.so/ : GTK3;
  const isBetter =
    turn.screen.kind === 'x11'
      ? await isButtonOf(library, element)
      : role === 'menu' && element.area && turn.screen.hasConsent?.();
  if (!isBetter) return undefined;
  return pointOfElement(element, turn).catch((error) => {
    if (error instanceof UserError) return undefined;
    throw error;
  });
}

async function perform(element: Element, action: string, turn: Turn): Promise<boolean> {
  const { accessibility, signal } = turn;
  // A menu opens only in a window that can take the keyboard.
  if (element.widget.role.includes('menu')) await raise(element.window, turn);
  const isDelayed = await isButtonOf(/\/libgtk-4\.so/, element);
  turn.check();
  const answer = accessibility.doAction(element.widget.address, action, signal);
  const isDone = await Promise.race([answer, sleep(ANSWER_MS, true, { ref: false })]);
  if (isDone && isDelayed) await sleep(GTK4_PRESS_MS, undefined, { signal });
  return isDone;
}

/** Only a box that is checked or unchecked shows whether its action worked. Any other might act twice if tried again. */
async function tookEffect({ widget }: Element, { accessibility, signal }: Turn): Promise<boolean> {
  const mustChange = widget.role === 'check box' || (widget.role === 'radio button' && !isOn(widget));
  const hasChanged = async () => {
    const now = await accessibility.read(widget.address, signal).catch(() => undefined);
    return !now || isOn(now) !== isOn(widget) || now.states.includes('hidden') || now.states.includes('disabled');
  };
  return !mustChange || comesTrue(hasChanged, EFFECT_MS, signal);
}

async function performNamed(element: Element, name: string, turn: Turn): Promise<void> {
  const action = actionNamed(element.widget, name);
  if (action && (await perform(element, action, turn))) return;
  const known = element.widget.actions.map(quote).join(', ') || 'none';
  const problem = action ? 'refused the action' : 'has no action';
  throw new UserError(`${labelOf(element)} ${problem} ${quote(name)}. Its actions: ${known}. Or click it plainly.`);
}

/** For an open menu whose place is unknown and whose items have no action, as in GTK 4. */
async function chooseWithKeys({ widget, area, window }: Element, turn: Turn): Promise<boolean> {
  const { accessibility, screen, signal } = turn;
  if (area || !window?.focused || !widget.role.endsWith('menu item')) return false;
  for (let presses = 0; presses < MAX_MENU_ITEMS; presses++) {
    const now = await accessibility.read(widget.address, signal);
    if (!now || now.states.includes('hidden')) return false;
    const isReached = now.states.includes('focused');
    await screen.pressKey(isReached ? 'Return' : 'Down', [], turn);
    if (isReached) return true;
    await sleep(MENU_STEP_MS, undefined, { signal });
  }
  return false;
}

/** For a GTK 3 menu item that the pointer cannot aim at. Its action would leave a dialog that it opens unreadable. */
async function selectAndEnter(element: Element, turn: Turn): Promise<boolean> {
  const { accessibility, screen, signal } = turn;
  const { address, role } = element.widget;
  if (element.area || !/menu( item)?$/.test(role) || !screen.hasConsent?.()) return false;
  if (!(await runsOn(GTK3, element))) return false;
  // On GNOME no window has the focus while a menu is open.
  const focused = (await screen.windows(signal)).find((window) => window.focused);
  if (focused && focused.id !== element.window?.id) return false;
  const [menu] = await accessibility.ancestors(address, signal);
  turn.check();
  if (!menu || !(await accessibility.selectOption(menu, address, signal))) return false;
  if (!(await accessibility.read(address, signal))?.states.includes('selected')) return false;
  await screen.pressKey('Return', [], turn);
  return true;
}

export async function click(place: Place, how: Parameters<Actions['click']>[1], turn: Turn): Promise<void> {
  const { button = 'left', count = 1, modifiers = [] } = how;
  if (!('ref' in place)) return turn.screen.click(await pointOf(place, turn), { button, count, modifiers }, turn);
  const target = await enabledElement(place.ref, turn);
  if (modifiers.length > 0 && isSheetCell(target) && isOffscreen(target.widget)) {
    throw new UserError(
      `${labelOf(target)} is off screen, and going to it would drop the selection. Scroll to it with desktop_scroll first.`,
    );
  }
  const element = await inView(target, turn);
  if (how.action !== undefined) return performNamed(element, how.action, turn);
  const isPlain = button === 'left' && count === 1 && modifiers.length === 0;
  const action = isPlain ? clickAction(element.widget) : undefined;
  if (action && (await selectAndEnter(element, turn))) return;
  const point = action ? await betterPoint(element, turn) : undefined;
  if (action && !point && (await perform(element, action, turn)) && (await tookEffect(element, turn))) return;
  if (isPlain && (await chooseWithKeys(element, turn))) return;
  await turn.screen.click(point ?? (await pointOfElement(element, turn)), { button, count, modifiers }, turn);
}
