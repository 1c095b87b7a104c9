// Turns a tree that was read `asDocument` into plain text: a line for each block, and a tab between cells.
import { cellName, rangeName } from '../../atspi/cells.ts';
import { EMBEDDED, isInline, piecesOf } from '../../atspi/hypertext.ts';
import type { Grid, Widget } from '../../atspi/types.ts';
import { isClosedDropDown, isOn, shownRole } from '../roles.ts';

/** Marks the edge of a block until the end, when any number of edges in a row become one line break. */
const EDGE = '\0';
const SILENT = /^(scroll bar|separator|ruler|menu bar|tool tip)$/;
/** Their names are for finding them, and are not written anywhere. */
const UNWRITTEN_NAME = /^(document .*|.* pane|panel|filler|viewport|terminal|text|paragraph)$/;
const CONTROLS = /button$|^(entry|password text|check box|combo box|switch|slider)$/;

const joined = (text: string): string => text.replace(/^\0+|\0+$/g, '').replace(/ *\0[\0 ]*/g, '\n');

const oneLine = (text: string): string => text.replace(/[\s\0]+/g, ' ').trim();

function cellText(cell: Widget): string {
  // A sheet's cell is named after its place.
  if (cell.address.sheet) return oneLine(cell.text ?? '');
  if (cell.text || cell.children.length === 0) return oneLine(contents(cell));
  // GTK 3 builds a cell of parts, and several may hold the same text.
  return [...new Set(cell.children.map((part) => oneLine(render(part))))].filter(Boolean).join(' ');
}

/** Without the empty cells at the end of each row, or the empty rows at the end. */
function gridText({ children }: Widget, { range: { first } }: Grid): string {
  const rows: string[][] = [];
  for (const cell of children) {
    const { row, column } = cell.address.place ?? first;
    const text = cellText(cell);
    const cells = rows[row - first.row] ?? [];
    if (text) cells[column - first.column] = text;
    rows[row - first.row] = cells;
  }
  return Array.from(rows, (cells = []) => cells.join('\t'))
    .join('\n')
    .trimEnd();
}

/** What was read of a table, and what there is. */
export function describeGrid({ rows, columns, range, isSheet }: Grid): string {
  const whole = isSheet ? '' : ` of A1:${cellName({ row: rows - 1, column: columns - 1 })}`;
  return `cells ${rangeName(range)}${whole}`;
}

const labelsIn = ({ role, name, children }: Widget): string[] =>
  role === 'label' && name ? [name] : children.flatMap(labelsIn);

/** A GTK 4 drop-down has no text. What is chosen is its last label, after any title. */
const textOfControl = (widget: Widget): string | undefined =>
  widget.role === 'combo box' ? (widget.text ?? labelsIn(widget).at(-1)) : widget.text;

function controlText(widget: Widget): string {
  const { role, name, value, states } = widget;
  const text = textOfControl(widget);
  if (role === 'password text') return '[password]';
  // An empty number field has the value 0, and a slider may have an empty text beside its value.
  const content = states.includes('editable') ? (text ?? value) : text || value;
  const holds = states.includes('checkable') ? (isOn(widget) ? 'on' : 'off') : (content ?? '');
  return `[${shownRole(widget)}${name && ` ${name}`}${holds !== '' && holds !== name ? `: ${holds}` : ''}]`;
}

function contents(widget: Widget): string {
  const { role, name, text, children } = widget;
  if (!text && children.length === 0) return UNWRITTEN_NAME.test(role) ? '' : name;
  return piecesOf(widget)
    .map((piece) => (typeof piece === 'string' ? piece : render(piece, Boolean(text))))
    .join('');
}

/** In a text, labels and controls stand in the line. Elsewhere each has a line of its own. */
function render(widget: Widget, isInText = false): string {
  const { role, grid, children, text, states } = widget;
  if (SILENT.test(role) || states.includes('hidden')) return '';
  const block = (inner: string) => EDGE + inner + EDGE;
  const inPlace = (inner: string) => (isInText ? inner : block(inner));
  if (grid) return block(gridText(widget, grid));
  if (role === 'table row') return block(children.map(cellText).join('\t'));
  // A page's rich-text field holds its paragraphs as children.
  if (role === 'entry' && text?.includes(EMBEDDED)) return block(contents(widget));
  if (CONTROLS.test(role) || isClosedDropDown(widget)) return inPlace(controlText(widget));
  if (isInline(widget) || role === 'label' || role === 'image') return inPlace(contents(widget));
  if (role === 'list item' && states.includes('selected')) return block(`${joined(contents(widget))} [selected]`);
  // An empty paragraph of a document is a blank line. U+0001 keeps its two edges apart.
  if (role === 'paragraph' && text === '' && states.includes('editable')) return block('\u0001');
  return block(contents(widget));
}

/** A field that is read by itself gives its bare text. */
export function proseOf(widget: Widget): string {
  if (widget.role === 'password text') return '';
  const text = widget.states.includes('editable') && !widget.grid ? contents(widget) : render(widget);
  return joined(text).replaceAll('\u0001', '');
}
