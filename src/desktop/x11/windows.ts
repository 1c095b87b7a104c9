import { UserError } from '../../support/errors.ts';
import { becomes } from '../../support/waiting.ts';
import type { NativeWindow, Rect } from '../screen.ts';
import { type Connection, ifRefused } from './connection.ts';

const VIEWABLE = 2;
/** Window managers obey a pager, where they might refuse an application. */
const FROM_PAGER = 2;
/** Makes a position mean the client area and not the frame. */
const STATIC_GRAVITY = 10;
const REMOVE_STATE = 0;
const FOCUS_MS = 10_000;
const CONFIGURE_MS = 1000;
const MAX_COORDINATE = 32_767;
const SIDES = ['x', 'y', 'width', 'height'] as const;

const idOf = (window: number) => `0x${window.toString(16)}`;

async function managedWindows(x: Connection): Promise<number[]> {
  const stacked = await x.numbers(x.root, '_NET_CLIENT_LIST_STACKING');
  return stacked.length > 0 ? stacked : x.numbers(x.root, '_NET_CLIENT_LIST');
}

export async function windowWithId(x: Connection, id: string): Promise<number> {
  const window = (await managedWindows(x)).find((known) => idOf(known) === id);
  if (!window)
    throw new UserError(`There is no window ${JSON.stringify(id)}; it may have closed. List the windows again.`);
  return window;
}

export async function areaOf(x: Connection, window: number): Promise<Rect> {
  const [{ width, height }, { destX, destY }] = await Promise.all([
    x.ask('GetGeometry', window),
    x.ask('TranslateCoordinates', window, x.root, 0, 0),
  ]);
  return { x: destX, y: destY, width, height };
}

export async function isViewable(x: Connection, window: number): Promise<boolean> {
  return (await x.ask('GetWindowAttributes', window)).mapState === VIEWABLE;
}

/** The window and its ancestors below the root. The last is the window manager's frame, if it draws one. */
export async function lineageOf(x: Connection, window: number): Promise<number[]> {
  // 0 and 1 are the focus values None and PointerRoot.
  if (window <= 1 || window === x.root) return [];
  return [window, ...(await lineageOf(x, (await x.ask('QueryTree', window)).parent))];
}

export async function focusLineage(x: Connection): Promise<number[]> {
  return (await lineageOf(x, (await x.ask('GetInputFocus')).focus).catch(ifRefused)) ?? [];
}

async function describe(x: Connection, window: number, focus: number[]): Promise<NativeWindow> {
  const [title, oldTitle, names, [pid], states, hidden, modal, [owner], area] = await Promise.all([
    x.property(window, '_NET_WM_NAME'),
    x.property(window, 'WM_NAME'),
    x.property(window, 'WM_CLASS'),
    x.numbers(window, '_NET_WM_PID'),
    x.numbers(window, '_NET_WM_STATE'),
    x.atom('_NET_WM_STATE_HIDDEN'),
    x.atom('_NET_WM_STATE_MODAL'),
    x.numbers(window, 'WM_TRANSIENT_FOR'),
    areaOf(x, window),
  ]);
  const [instance = '', className] = names.toString().split('\0');
  return {
    id: idOf(window),
    title: title.toString() || oldTitle.toString('latin1'),
    app: className || instance,
    pid,
    area,
    focused: focus.includes(window),
    minimized: states.includes(hidden),
    ...(owner && states.includes(modal) ? { blocks: idOf(owner) } : {}),
  };
}

export async function listWindows(x: Connection): Promise<NativeWindow[]> {
  const [windows, focus] = await Promise.all([managedWindows(x), focusLineage(x)]);
  const described = await Promise.all(windows.map((window) => describe(x, window, focus).catch(ifRefused)));
  return described.filter((window) => window !== undefined);
}

/** The windows that show and that the window manager does not manage, from bottom to top. */
export async function listPopups(x: Connection): Promise<Rect[]> {
  async function areaIfPopup(window: number): Promise<Rect | undefined> {
    const { mapState, overrideRedirect } = await x.ask('GetWindowAttributes', window);
    return mapState === VIEWABLE && overrideRedirect ? areaOf(x, window) : undefined;
  }
  const { children } = await x.ask('QueryTree', x.root);
  const areas = await Promise.all(children.map((window) => areaIfPopup(window).catch(ifRefused)));
  return areas.filter((area) => area !== undefined);
}

async function tellManager(x: Connection, window: number, message: string, data: number[]): Promise<void> {
  x.client.SendClientMessage(
    x.root,
    window,
    await x.atom(message),
    32,
    data.map((value) => value >>> 0),
  );
  await x.sync();
}

export async function focusWindow(x: Connection, id: string, signal: AbortSignal): Promise<void> {
  const window = await windowWithId(x, id);
  const [desktop] = await x.numbers(window, '_NET_WM_DESKTOP');
  const isOnAllDesktops = desktop === 0xffffffff;
  if (desktop !== undefined && !isOnAllDesktops && !(await isViewable(x, window))) {
    await tellManager(x, x.root, '_NET_CURRENT_DESKTOP', [desktop]);
  }
  await tellManager(x, window, '_NET_ACTIVE_WINDOW', [FROM_PAGER]);
  if (await becomes(async () => (await focusLineage(x)).includes(window), FOCUS_MS, signal)) return;
  throw new UserError(`Window ${id} did not take the focus. If it has a dialog open, answer that first.`);
}

/** The window manager has the last word: it may keep to a least size, or keep the window on the screen. */
export async function configureWindow(x: Connection, id: string, area: Partial<Rect>, signal: AbortSignal) {
  const values = SIDES.map((side) => {
    const least = side === 'x' || side === 'y' ? -MAX_COORDINATE : 1;
    const value = area[side];
    if (value === undefined) return undefined;
    if (value >= least && value <= MAX_COORDINATE) return Math.round(value);
    throw new UserError(`A window's ${side} must be from ${least} to ${MAX_COORDINATE}, not ${value}.`);
  });
  const window = await windowWithId(x, id);
  for (const state of ['FULLSCREEN', 'MAXIMIZED_VERT', 'MAXIMIZED_HORZ']) {
    await tellManager(x, window, '_NET_WM_STATE', [
      REMOVE_STATE,
      await x.atom(`_NET_WM_STATE_${state}`),
      0,
      FROM_PAGER,
    ]);
  }
  const given = values.reduce<number>((bits, value, index) => (value === undefined ? bits : bits | (1 << index)), 0);
  const flags = STATIC_GRAVITY | (given << 8) | (FROM_PAGER << 12);
  await tellManager(x, window, '_NET_MOVERESIZE_WINDOW', [flags, ...values.map((value) => value ?? 0)]);
  const isThere = (now: Rect) => SIDES.every((side, index) => (values[index] ?? now[side]) === now[side]);
  await becomes(async () => isThere(await areaOf(x, window)), CONFIGURE_MS, signal);
}

export async function closeWindow(x: Connection, id: string): Promise<void> {
  await tellManager(x, await windowWithId(x, id), '_NET_CLOSE_WINDOW', [0, FROM_PAGER]);
}
