import { UserError } from '../../support/errors.ts';
import type { Application, Widget } from '../atspi/types.ts';
import type { NativeWindow, Screen } from '../screen.ts';
import { Absent, orRefusal } from './absent.ts';
import { describeWindow, joinLines, listOf, quote } from './format.ts';
import { hasRole } from './roles.ts';

export const fold = (text: string): string => text.trim().toLowerCase();

/** None where the compositor does not list them. */
export async function listWindows(screen: Screen, signal: AbortSignal): Promise<NativeWindow[]> {
  const windows = await orRefusal(screen.windows(signal));
  return windows instanceof UserError ? [] : windows;
}

/** The ID of a window that has closed must not pass for a part of another's title. */
const LIKE_AN_ID = /^(\d+|0x[\da-f]+)$/;

/** The items that have `query` as a name, or else those with a name that holds it. */
export function named<T>(items: readonly T[], query: string, namesOf: (item: T) => string[]): T[] {
  const wanted = fold(query);
  const exact = items.filter((item) => namesOf(item).some((name) => fold(name) === wanted));
  if (exact.length > 0 || !wanted || LIKE_AN_ID.test(wanted)) return exact;
  return items.filter((item) => namesOf(item).some((name) => fold(name).includes(wanted)));
}

export function windowsCalled(windows: readonly NativeWindow[], query: string): NativeWindow[] {
  const byId = windows.filter(({ id }) => id === query);
  return byId.length > 0 ? byId : named(windows, query, ({ title, app }) => [title, app]);
}

export const noSuchWindow = (query: string, windows: readonly NativeWindow[]): Absent =>
  new Absent(
    joinLines(
      `No window fits ${quote(query)}. ${windows.length > 0 ? 'Choose one of these:' : 'None is open.'}`,
      listOf(windows, 20, describeWindow),
    ),
  );

export function oneWindow(fitting: readonly NativeWindow[], query: string, all: readonly NativeWindow[]): NativeWindow {
  const [window, other] = fitting;
  if (!window) throw noSuchWindow(query, all);
  if (!other) return window;
  throw new UserError(
    `Several windows fit ${quote(query)}. Give the ID of one:\n${listOf(fitting, 20, describeWindow)}`,
  );
}

const POPUP_ROLES = new Set(['window', 'menu', 'popup menu', 'tool tip']);
/** Room for a title bar, or for shadows. */
const SIZE_SLACK = 130;

export const isPopup = (top: Widget): boolean => POPUP_ROLES.has(top.role);

export const isDialog = (top: Widget): boolean => top.states.includes('modal') || hasRole(top, 'dialog');

/** How well a top-level widget fits a window; 0 when it cannot be that window. */
function likeness(top: Widget, window: NativeWindow, samePid: boolean): number {
  const sameTitle = top.name !== '' && top.name === window.title;
  const { width = Infinity, height = Infinity } = top.extents ?? {};
  const gap = Math.max(Math.abs(width - window.area.width), Math.abs(height - window.area.height));
  const closeness = Math.max(0, 1 - gap / SIZE_SLACK);
  // A sandboxed application has another PID on the bus than on the display.
  const fits = samePid ? sameTitle || (closeness > 0 && !isPopup(top)) : sameTitle && closeness > 0;
  if (!fits) return 0;
  return (sameTitle ? 8 : 0) + (top.states.includes('active') === window.focused ? 1 : 0) + 4 * closeness + 1;
}

/** Pairs an application's top-level widgets with windows. One that fits two windows alike gets neither. */
export function pairWindows(
  app: Application,
  tops: readonly Widget[],
  windows: readonly NativeWindow[],
): Map<Widget, NativeWindow> {
  const own = windows.filter(({ pid }) => pid !== undefined && pid === app.pid);
  const candidates = own.length > 0 ? own : windows;
  const pairs = tops
    .flatMap((top) => candidates.map((window) => ({ top, window, score: likeness(top, window, own.length > 0) })))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const paired = new Map<Widget, NativeWindow>();
  const settled = new Set<Widget | NativeWindow>();
  const isOpen = ({ top, window }: (typeof pairs)[number]) => !settled.has(top) && !settled.has(window);
  for (const best of pairs) {
    if (!isOpen(best)) continue;
    const ties = pairs.filter(
      (pair) => pair.score === best.score && isOpen(pair) && (pair.top === best.top || pair.window === best.window),
    );
    if (ties.length === 1) paired.set(best.top, best.window);
    for (const { top, window } of ties) settled.add(top).add(window);
  }
  return paired;
}
