import type { Widget } from '../atspi/types.ts';

const ENTRIES = ['entry', 'text', 'password text', 'editbar'];
const FIELDS = [...ENTRIES, 'spin button', 'combo box'];
const BUTTONS = ['push button', 'button', 'toggle button', 'push button menu'];
const MENU_ITEMS = ['menu item', 'check menu item', 'radio menu item'];
const CHECK_BOXES = ['check box', 'check menu item', 'switch'];

/** Words for a role, and the roles that toolkits give to such a widget. */
const ROLE_WORDS = new Map<string, readonly string[]>([
  ['button', BUTTONS],
  ['push button', BUTTONS],
  ['entry', ENTRIES],
  ['text', ENTRIES],
  ...['field', 'text field', 'input', 'textbox', 'text box'].map((word) => [word, FIELDS] as const),
  ['checkbox', CHECK_BOXES],
  ['check box', CHECK_BOXES],
  ['radio', ['radio button', 'radio menu item']],
  ['radio button', ['radio button', 'radio menu item']],
  ['spin button', ['spin button']],
  // What GTK 3 calls a menu in a menu bar is an item to GTK 4 and Qt.
  ['menu', ['menu', 'popup menu', 'menu item', 'push button menu']],
  ['menu item', [...MENU_ITEMS, 'menu']],
  ['menu bar', ['menu bar']],
  ['item', [...MENU_ITEMS, 'list item', 'tree item', 'table cell']],
  ['row', ['list item', 'table row', 'tree item', 'table cell']],
  ['list', ['list', 'list box', 'table', 'tree', 'tree table']],
  ['tab', ['page tab']],
  ['dropdown', ['combo box']],
  ['combo box', ['combo box']],
  ['window', ['frame', 'window', 'dialog']],
  ['dialog', ['dialog', 'alert', 'file chooser']],
  ['label', ['label', 'static']],
  ['link', ['link']],
  ['slider', ['slider']],
]);

export const isRoleWord = (word: string): boolean => ROLE_WORDS.has(word);

export const hasRole = ({ role }: Widget, word: string): boolean =>
  role === word || (ROLE_WORDS.get(word)?.includes(role) ?? false);

/** The role as a snapshot shows it. */
export function shownRole({ role, states }: Widget): string {
  if (role === 'push button') return 'button';
  if (role === 'check box') return 'checkbox';
  return role === 'text' && states.includes('editable') && !states.includes('multiline') ? 'entry' : role;
}

const LAYOUT = new Set([
  ...['panel', 'filler', 'section', 'grouping', 'viewport', 'scroll pane', 'layered pane', 'root pane', 'split pane'],
  ...['separator', 'scroll bar', 'redundant object', 'unknown', 'invalid', 'label', 'image', 'icon'],
]);

export const isClickable = ({ actions }: Widget): boolean =>
  actions.some((action) => /^(click|press|activate|toggle|jump|showmenu)$/i.test(action));

/** Whether it says nothing: a nameless container, or a label that repeats the widget around it. */
export function isFiller(widget: Widget, parent: Widget): boolean {
  if (!LAYOUT.has(widget.role) || widget.states.includes('focused')) return false;
  if (widget.role === 'label' && widget.name === parent.name) return true;
  return !widget.name && !widget.text && widget.value === undefined && !isClickable(widget);
}

/** Whether it is drawn on a surface of its own. */
export function startsPopup({ role, extents }: Widget, parent: Widget): boolean {
  if (role === 'popup menu' || role === 'tool tip' || parent.role === 'menu') return true;
  if (role === 'menu') return parent.role !== 'menu bar';
  // A drop-down list or a popover hangs below the control that opens it, and is too tall to be inside it.
  const isOpener = parent.role === 'combo box' || BUTTONS.includes(parent.role);
  return isOpener && (extents?.height ?? 0) > (parent.extents?.height ?? Infinity) * 1.5;
}
