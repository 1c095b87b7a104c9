import type { Toolkit } from './peer.ts';
import type { State } from './types.ts';

const BITS = {
  active: 1,
  busy: 3,
  checked: 4,
  defunct: 6,
  editable: 7,
  enabled: 8,
  expandable: 9,
  expanded: 10,
  focusable: 11,
  focused: 12,
  modal: 16,
  multiline: 17,
  pressed: 20,
  selectable: 22,
  selected: 23,
  sensitive: 24,
  showing: 25,
  visible: 30,
  managesDescendants: 31,
  checkable: 41,
  readOnly: 43,
};

const PLAIN = [
  'focused',
  'focusable',
  'active',
  'multiline',
  'checked',
  'pressed',
  'selectable',
  'selected',
  'expandable',
  'expanded',
  'modal',
] as const;

const CHECKABLE = new Set([
  'check box',
  'check menu item',
  'radio button',
  'radio menu item',
  'toggle button',
  'switch',
]);

export function hasState(words: readonly number[], state: keyof typeof BITS): boolean {
  const bit = BITS[state];
  return (((words[bit >> 5] ?? 0) >>> (bit & 31)) & 1) === 1;
}

export const asShowing = ([low = 0, ...rest]: readonly number[]): number[] => [low | (1 << BITS.showing), ...rest];

export const asNotVisible = ([low = 0, ...rest]: readonly number[]): number[] => [
  low & ~(1 << BITS.visible) & ~(1 << BITS.showing),
  ...rest,
];

/** GTK 4 sets SHOWING on windows alone. */
export const isShown = (words: readonly number[], toolkit: Toolkit): boolean =>
  hasState(words, toolkit === 'gtk4' ? 'visible' : 'showing');

/** LibreOffice calls a document enabled, but not sensitive. */
export const isEnabled = (words: readonly number[]): boolean =>
  hasState(words, 'sensitive') || hasState(words, 'enabled');

/** Inside something that scrolls, a widget that is visible and yet not showing is out of view. */
export const isOffscreen = (words: readonly number[], role: string, toolkit: Toolkit): boolean =>
  !isShown(words, toolkit) && hasState(words, 'visible') && !/^(scroll bar|ruler|menu|popup menu)$/.test(role);

/** Whether what a widget holds can scroll out of view, given the same of the widget itself. */
export function scrollsBelow(role: string, isInScroller: boolean): boolean {
  if (/^(document .*|scroll pane|viewport)$/.test(role)) return true;
  // What these do not show is closed, however far the user scrolls.
  return isInScroller && !/menu$|^(combo box|page tab)$/.test(role);
}

export function statesOf(words: readonly number[], role: string, toolkit: Toolkit): State[] {
  if (role === 'application') return [];
  const states: State[] = PLAIN.filter((state) => hasState(words, state));
  const takesText = hasState(words, 'editable') || (toolkit === 'qt' && role === 'spin button');
  if (takesText && !hasState(words, 'readOnly')) states.push('editable');
  if (hasState(words, 'checkable') || CHECKABLE.has(role)) states.push('checkable');
  if (hasState(words, 'busy') && role.startsWith('document')) states.push('busy');
  if (!isEnabled(words)) states.push('disabled');
  if (!isShown(words, toolkit)) states.push('hidden');
  return states;
}
