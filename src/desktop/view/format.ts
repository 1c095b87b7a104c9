import { escapeControls, shortened } from '../../support/quoting.ts';
import type { State, Widget } from '../atspi/types.ts';
import type { NativeWindow, Rect, Screenshot } from '../screen.ts';
import { isClickable, shownRole } from './roles.ts';

const MAX_QUOTED = 200;
const MAX_ACTIONS = 4;
const UNSHOWN_STATES = new Set<State>(['focusable', 'selectable', 'checkable']);
/** Those that "clickable" covers, and GTK 4's dotted ones, of which each widget inherits dozens. */
const UNSHOWN_ACTION = /^(click|press|activate|toggle|jump|showmenu|setfocus|)$|[^\w -]/i;

/** An application's text, unable to end its line or its quotes. */
export const quote = (text: string): string => escapeControls(JSON.stringify(shortened(text, MAX_QUOTED)));

/** A widget's line, after its ref. */
export function describeWidget(widget: Widget): string {
  const { role, name, text, value, states } = widget;
  if (role === 'application') return `[application] ${/^[\w .-]{1,80}$/.test(name) ? name : quote(name)}`;
  const flags: string[] = states.filter((state) => !UNSHOWN_STATES.has(state));
  if (isClickable(widget) && !states.includes('editable') && !states.includes('disabled')) flags.unshift('clickable');
  const actions = widget.actions.filter((action) => action.length < 40 && !UNSHOWN_ACTION.test(action));
  let line = `[${shownRole(widget)}]`;
  if (name) line += ` ${quote(name)}`;
  if (flags.length > 0) line += ` (${flags.join(', ')})`;
  if (value !== undefined) line += ` value=${value}`;
  if (text && text !== name && text !== String(value) && role !== 'password text') line += ` text=${quote(text)}`;
  if (actions.length > 0) line += ` actions=${actions.slice(0, MAX_ACTIONS).join(',')}`;
  return line;
}

export const describeArea = ({ x, y, width, height }: Rect): string => `${width}x${height} at ${x},${y}`;

export const nameWindow = ({ id, title }: NativeWindow): string => `window ${id} ${quote(title)}`;

export function describeWindow(window: NativeWindow): string {
  const flags = `${window.focused ? ', focused' : ''}${window.minimized ? ', minimized' : ''}`;
  return `${nameWindow(window)} of ${quote(window.app)}, ${describeArea(window.area)}${flags}`;
}

export function describeScreenshot({ area, scale }: Screenshot): string {
  const factor = Number(scale.toFixed(4));
  return `Screenshot: ${area.width}x${area.height} desktop pixels, origin ${area.x},${area.y}, scale ${factor}. Desktop point = origin + image point / scale.`;
}

/** At most `limit` of the items, a line each, and how many more there are. */
export function listOf<T>(items: readonly T[], limit: number, describe: (item: T) => string): string {
  const lines = items.slice(0, limit).map((item) => `- ${describe(item)}`);
  if (items.length > limit) lines.push(`… and ${items.length - limit} more.`);
  return lines.join('\n');
}

export const joinLines = (...lines: readonly (string | false | undefined)[]): string =>
  lines.filter(Boolean).join('\n');
