import { UserError } from '../../support/errors.ts';
import type { Widget } from '../atspi/types.ts';
import type { NativeWindow, Point, Rect } from '../screen.ts';
import type { Element, Place } from '../types.ts';
import { quote } from '../view/format.ts';
import { contains, overlap, sameArea } from '../view/geometry.ts';
import { isGtk4, isHidden, isOffscreen } from '../view/nodes.ts';
import { TOP_LEVELS } from '../view/survey.ts';
import { listWindows } from '../view/windows.ts';
import { isSheetCell } from './field-text.ts';
import { comesTrue, labelOf, type Turn } from './turn.ts';

const CLIPPING_ROLES = ['scroll pane', 'viewport', 'list', 'table', 'tree', 'tree table', 'document web'];
const SCROLL_MS = 3000;

/** A menu may reach past its window. */
const isInMenu = ({ widget }: Element): boolean => widget.role.includes('menu');

async function takesFocus({ id }: NativeWindow, { screen, signal, check }: Turn): Promise<boolean> {
  check();
  const isFocused = await screen.focusWindow(id, signal).then(
    () => true,
    () => false,
  );
  check();
  return isFocused;
}

/** An accessible action would reach past a modal dialog, into an application that does not expect it. */
async function refuseIfBlocked(element: Element, turn: Turn): Promise<void> {
  const { accessibility, screen, signal } = turn;
  if (!element.window || element.window.focused) return;
  const waitsFor = (title: string) =>
    new UserError(`${labelOf(element)} waits for the dialog ${quote(title)}. Answer or close that first.`);
  const blocker = (await listWindows(screen, signal)).find(({ blocks }) => blocks === element.window?.id);
  if (blocker) throw waitsFor(blocker.title);
  const { address } = element.widget;
  const lineage = [address, ...(await accessibility.ancestors(address, signal))];
  const { root } = await accessibility.tree(lineage.at(-1) ?? address, TOP_LEVELS, signal);
  const tops = root?.children ?? [];
  const isOwn = (top: Widget) => lineage.some(({ path }) => path === top.address.path);
  const modals = tops.filter(({ states }) => states.includes('modal'));
  const dialog = modals[0] ?? tops.find((top) => top.role === 'dialog' && !isOwn(top));
  if (!dialog || modals.some(isOwn)) return;
  // Qt does not say that a dialog is modal, but then no other window of its application can have the focus.
  if (modals.length === 0 && (screen.kind !== 'x11' || (await takesFocus(element.window, turn)))) return;
  throw waitsFor(dialog.name);
}

export async function enabledElement(ref: string, turn: Turn): Promise<Element> {
  const element = await turn.view.resolve(ref, turn.signal);
  await refuseIfBlocked(element, turn);
  if (!element.widget.states.includes('disabled')) return element;
  throw new UserError(`${labelOf(element)} is disabled. Do what the application needs first, then look again.`);
}

/** Leaves a focused window alone, since focusing it again would close its menu. */
export async function raise(window: NativeWindow | undefined, turn: Turn): Promise<void> {
  if (!window || (window.focused && !window.minimized)) return;
  turn.check();
  await turn.screen.focusWindow(window.id, turn.signal);
}

const middleOf = ({ x, y, width, height }: Rect): Point => ({
  x: Math.floor(x + width / 2),
  y: Math.floor(y + height / 2),
});

/** What its scrolling ancestors leave of `extents`, in the same coordinates. */
const clippedBy = (ancestors: readonly Widget[], extents: Rect): Rect | undefined =>
  ancestors.reduce<Rect | undefined>(
    (shown, above) =>
      shown && above.extents && CLIPPING_ROLES.includes(above.role) ? overlap(shown, above.extents) : shown,
    extents,
  );

export async function ancestorsOf({ widget }: Element, { accessibility, signal }: Turn): Promise<Widget[]> {
  const addresses = await accessibility.ancestors(widget.address, signal);
  const ancestors = await Promise.all(addresses.map((address) => accessibility.read(address, signal)));
  return ancestors.filter((above) => above !== undefined);
}

/**
 * GTK 4 does not know where its popovers are, but an X11 display does. A popover is the ancestor that has the size of
 * one of the display's popups. Gives nothing for an element that is in none.
 */
async function placeInPopover(element: Element, turn: Turn): Promise<{ shown?: Rect } | undefined> {
  const { address, extents } = element.widget;
  const popups = (isGtk4(address) && (await turn.screen.popups?.(turn.signal))) || [];
  if (!extents || popups.length === 0) return undefined;
  const ancestors = await ancestorsOf(element, turn);
  for (const [index, { extents: frame }] of ancestors.entries()) {
    const popup = popups.findLast(({ width, height }) => width === frame?.width && height === frame.height);
    if (!popup || !frame) continue;
    const part = clippedBy(ancestors.slice(0, index), extents);
    return { shown: part && { ...part, x: popup.x + part.x - frame.x, y: popup.y + part.y - frame.y } };
  }
  return undefined;
}

/** The middle of what shows of it. GTK 4 and Qt call a row visible even when it is scrolled away. */
async function visibleMiddle(element: Element, turn: Turn): Promise<Point | undefined> {
  const { widget, area, window } = element;
  if (!widget.extents || isHidden(widget)) return undefined;
  const inPopover = await placeInPopover(element, turn);
  if (inPopover) return inPopover.shown && middleOf(inPopover.shown);
  if (!area || isInMenu(element)) return area && middleOf(area);
  const [dx, dy] = [area.x - widget.extents.x, area.y - widget.extents.y];
  const part = clippedBy(await ancestorsOf(element, turn), { ...area, x: widget.extents.x, y: widget.extents.y });
  const onDesktop = part && { ...part, x: part.x + dx, y: part.y + dy };
  const shown = onDesktop && window ? overlap(onDesktop, window.area) : onDesktop;
  return shown && middleOf(shown);
}

async function refuseIfCovered(point: Point, window: NativeWindow, { screen, signal }: Turn): Promise<void> {
  if (!screen.knowsStacking) return;
  const windows = await screen.windows(signal);
  const above = windows.slice(windows.findIndex(({ id }) => id === window.id) + 1);
  const cover = above.findLast(({ area, minimized }) => !minimized && contains(area, point));
  if (!cover) return;
  throw new UserError(`The window ${quote(cover.title)} covers that place. Answer, move or close it first.`);
}

/** Scrolls to it, and waits until it has stopped moving. False if its toolkit cannot. */
async function scrollTo({ widget }: Element, turn: Turn): Promise<boolean> {
  const { accessibility, signal } = turn;
  const { address } = widget;
  turn.check();
  // Sheets, lists and most scrolled panes cannot be asked, but bring whatever gets the focus into view.
  const hasBegun =
    (await accessibility.scrollIntoView(address, signal)) ||
    (!isHidden(widget) && (await accessibility.grabFocus(address, signal)));
  if (!hasBegun) return false;
  let last: Rect | undefined;
  const hasArrived = async () => {
    const now = await accessibility.read(address, signal);
    const isStill = now?.extents && last && sameArea(now.extents, last) && !isOffscreen(now);
    last = now?.extents;
    return !now || Boolean(isStill);
  };
  await comesTrue(hasArrived, SCROLL_MS, signal);
  return true;
}

/** A sheet moves its cursor to a cell that gets the focus, but scrolls only for a key. So this steps off it and back. */
async function scrollToCell({ widget: { address } }: Element, turn: Turn): Promise<void> {
  const { accessibility, screen, signal } = turn;
  const read = () => accessibility.read(address, signal);
  const hasFocus = async () => (await read())?.states.includes('focused') ?? false;
  turn.check();
  if (!(await accessibility.grabFocus(address, signal)) || !(await comesTrue(hasFocus, SCROLL_MS, signal))) return;
  for (const key of address.place?.row === 0 ? ['Down', 'Up'] : ['Up', 'Down']) await screen.pressKey(key, [], turn);
  const hasArrived = async () => {
    const now = await read();
    return !now || (now.states.includes('focused') && !isOffscreen(now));
  };
  await comesTrue(hasArrived, SCROLL_MS, signal);
}

/** The element, scrolled to if it was off screen and its toolkit can do that. */
export async function inView(element: Element, turn: Turn): Promise<Element> {
  if (!isOffscreen(element.widget)) return element;
  await raise(element.window, turn);
  if (isSheetCell(element)) await scrollToCell(element, turn);
  return (await scrollTo(element, turn)) ? turn.view.resolve(element.ref, turn.signal) : element;
}

/** An application may misplace all that is in a new window until the pointer has moved in it, as LibreOffice does. */
async function afterPointing(element: Element, point: Point, turn: Turn): Promise<Point> {
  await turn.screen.movePointer(point, turn);
  return (await visibleMiddle(await turn.view.resolve(element.ref, turn.signal), turn)) ?? point;
}

/** Raises the element's window, and gives the place at which the pointer reaches it. */
export async function pointOfElement(given: Element, turn: Turn): Promise<Point> {
  const { view, signal } = turn;
  if (!given.window && !given.widget.states.includes('hidden')) {
    throw new UserError(
      `${labelOf(given)} has no known place, so the pointer cannot reach it. Bring its window to the front, and use keys.`,
    );
  }
  await raise(given.window, turn);
  const element = given.window?.focused ? given : await view.resolve(given.ref, signal);
  let point = await visibleMiddle(element, turn);
  if (!point && (await scrollTo(element, turn)))
    point = await visibleMiddle(await view.resolve(element.ref, signal), turn);
  if (!point) {
    throw new UserError(
      `${labelOf(element)} is not on the screen. Scroll to it, or open the menu or tab that holds it, then look again.`,
    );
  }
  if (!element.window || isInMenu(element)) return point;
  await refuseIfCovered(point, element.window, turn);
  return turn.screen.kind === 'x11' ? afterPointing(element, point, turn) : point;
}

/** In desktop pixels. */
export async function pointOf(place: Place, turn: Turn): Promise<Point> {
  if ('ref' in place) return pointOfElement(await enabledElement(place.ref, turn), turn);
  const { view, signal } = turn;
  await view.checkCoordinates(place.point, place.windowId, signal);
  if (place.windowId === undefined) return place.point;
  const window = await view.window(place.windowId, signal);
  const point = { x: window.area.x + place.point.x, y: window.area.y + place.point.y };
  await raise(window, turn);
  await refuseIfCovered(point, window, turn);
  return point;
}
