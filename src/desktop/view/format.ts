import { escapeControls, shortened } from '../../support/quoting.ts';
import type { State, Widget } from '../atspi/types.ts';
import type { NativeWindow, Rect, Screenshot } from '../screen.ts';
import { isClickable, shownRole } from './roles.ts';

export const MAX_QUOTED = 200;
const MAX_ACTIONS = 4;
const UNSHOWN_STATES = new Set<State>(['focusable', 'selectable', 'checkable']);
const UNSHOWN_ACTIONS = [
  // "clickable" covers these.
  /^(click|press|release|activate|toggle|jump|showmenu|setfocus|check|uncheck|)$/i,
  // Browsers give these to every element, and GTK 3 to every cell.
  /^(doDefault|showContextMenu|clickAncestor|scroll[A-Z]\w+|expand or contract|edit)$/,
  // Each GTK 4 widget inherits dozens with a dot in their names.
  /[^\w -]/,
];
/** LibreOffice gives these a value, which only repeats whether they are checked. */
const VALUELESS_ROLE = /^(push button|toggle button|radio button|check box|panel|table cell)$|menu/;

/** An application's text, unable to end its line or its quotes. */
export const quote = (text: string): string => escapeControls(JSON.stringify(shortened(text, MAX_QUOTED)));

/** The end of a text that is too long to quote. */
const quoteEnd = (text: string): string =>
  quote(text.length > MAX_QUOTED ? `…${text.slice(1 - MAX_QUOTED).replace(/^\p{Cs}/u, '')}` : text);

/** The part of a text that starts a little before `index`. */
export function excerpt(text: string, index: number): string {
  const start = Math.min(index - MAX_QUOTED / 4, text.length - MAX_QUOTED + 1);
  return start > 1 ? `…${text.slice(start).replace(/^\p{Cs}/u, '')}` : text;
}

export const quoteAround = (text: string, index: number): string => quote(excerpt(text, index));

export const nameWidget = (widget: Widget): string =>
  `[${shownRole(widget)}]${widget.name && ` ${quote(widget.name)}`}`;

/** A widget's line, after its ref. */
export function describeWidget(widget: Widget): string {
  const { role, name, text, value, states } = widget;
  if (role === 'application') return `[application] ${/^[\w .-]{1,80}$/.test(name) ? name : quote(name)}`;
  const isOneThing = role === 'label' || role === 'table cell';
  const flags: string[] = states.filter(
    (state) => !UNSHOWN_STATES.has(state) && !(state === 'multiline' && isOneThing),
  );
  if (isClickable(widget) && !states.includes('editable') && !states.includes('disabled')) flags.unshift('clickable');
  const actions = widget.actions.filter(
    (action) => action.length < 40 && !UNSHOWN_ACTIONS.some((unshown) => unshown.test(action)),
  );
  let line = nameWidget(widget);
  if (flags.length > 0) line += ` (${flags.join(', ')})`;
  if (widget.placeholder) line += ` placeholder=${quote(widget.placeholder)}`;
  const hasValue = value !== undefined && !VALUELESS_ROLE.test(role);
  if (hasValue) line += ` value=${value}`;
  if (text && text !== name && !(hasValue && text === String(value)) && role !== 'password text') {
    line += ` text=${role === 'terminal' ? quoteEnd(text.trimEnd()) : quote(text)}`;
  }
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
