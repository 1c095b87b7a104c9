import { isRoleName } from '../atspi/roles.ts';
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
  ['bar', [...FIELDS, 'tool bar', 'menu bar', 'status bar', 'scroll bar', 'progress bar', 'info bar']],
  ['box', [...FIELDS, ...CHECK_BOXES, 'list box']],
  ['toolbar', ['tool bar']],
  ['cell', ['table cell']],
  ['document', ['document web', 'document text', 'document spreadsheet', 'document frame']],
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

/** A role that people name, as they do not "page" or "section". */
export const isCommonRole = (word: string): boolean => ROLE_WORDS.has(word);

export const isRoleWord = (word: string): boolean => ROLE_WORDS.has(word) || isRoleName(word);

export function hasRole({ role, states }: Widget, word: string): boolean {
  const roles = ROLE_WORDS.get(word) ?? [];
  // An entry that suggests what to type, as an address bar does, calls itself a combo box.
  const isEntry = role === 'combo box' && states.includes('editable');
  return role === word || roles.includes(role) || (isEntry && roles.includes('entry'));
}

/** The role as a snapshot shows it. */
export function shownRole({ role, states }: Widget): string {
  if (role === 'push button') return 'button';
  if (role === 'check box') return 'checkbox';
  return role === 'text' && states.includes('editable') && !states.includes('multiline') ? 'entry' : role;
}

const LAYOUT = new Set([
  ...['panel', 'filler', 'section', 'grouping', 'viewport', 'scroll pane', 'layered pane', 'root pane', 'split pane'],
  ...['separator', 'scroll bar', 'redundant object', 'unknown', 'invalid', 'label', 'image', 'icon'],
  ...['paragraph', 'static', 'form', 'landmark', 'internal frame'],
]);

export const isClickable = ({ actions }: Widget): boolean =>
  actions.some((action) => /^(click|press|activate|toggle|jump|showmenu|check|uncheck)$/i.test(action));

export const isOn = ({ states }: Widget): boolean => states.includes('checked') || states.includes('pressed');

/** Its text says what is chosen. Firefox lists that option below it as well. */
export const isClosedDropDown = ({ role, states, text }: Widget): boolean =>
  role === 'combo box' && Boolean(text) && states.includes('expandable') && !states.includes('expanded');

const isBlankCell = ({ name, text, children, actions }: Widget): boolean =>
  !name && !text && children.length === 0 && !actions.includes('toggle');

const labelText = ({ name, text }: Widget): string => (text || name).trim();

/** Whether it says nothing: a nameless container, or a label that repeats the widget around it or inside it. */
export function isFiller(widget: Widget, parent: Widget): boolean {
  const { role, name, text, states, children } = widget;
  if (states.includes('focused') || states.includes('editable') || states.includes('opaque')) return false;
  if (role === 'table cell') return parent.role !== 'table row' && isBlankCell(widget);
  if (!LAYOUT.has(role)) return false;
  if (role === 'separator') return !name;
  if (role === 'label' && [parent, ...children].some((other) => other.name.trim() === labelText(widget))) return true;
  // A click on what a container holds reaches the container too.
  return !name && !text?.trim() && widget.value === undefined && (children.length > 0 || !isClickable(widget));
}

/** Whether it is drawn on a surface of its own. */
export function startsPopup({ role, extents }: Widget, parent: Widget): boolean {
  if (role === 'popup menu' || role === 'tool tip' || parent.role === 'menu') return true;
  if (role === 'menu') return parent.role !== 'menu bar';
  // A drop-down list or a popover hangs below the control that opens it, and is too tall to be inside it.
  const isOpener = parent.role === 'combo box' || BUTTONS.includes(parent.role);
  return isOpener && (extents?.height ?? 0) > (parent.extents?.height ?? Infinity) * 1.5;
}
