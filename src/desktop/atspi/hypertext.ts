// In a browser's text, the character U+FFFC stands where a child belongs: in "Read the guide first", the word
// "guide" may be a link. Chromium also gives each run of plain text as a child of its own, which says nothing new.
import type { Widget } from './types.ts';

export const EMBEDDED = '\ufffc';
/** Their text is a part of the sentence around them. */
const INLINE = /^(link|static|mark|subscript|superscript|content (deletion|insertion))$/;

export const isInline = ({ role }: Widget): boolean => INLINE.test(role);

export const isDatePart = ({ role, states }: Pick<Widget, 'role' | 'states'>): boolean =>
  role === 'spin button' && !states.includes('editable');

const isPlainRun = ({ role, children, actions }: Widget): boolean =>
  role === 'static' && children.length === 0 && !actions.includes('click');

/** A widget's own text and its children, in reading order, with each piece of text once. */
export function piecesOf({ text = '', children, hasOffscreen }: Widget): (string | Widget)[] {
  if (!text) return [...children];
  const pieces: (string | Widget)[] = [];
  let taken = 0;
  let matched = 0;
  for (const child of children) {
    const run = isPlainRun(child) ? (child.text ?? '') : undefined;
    const mark = text.indexOf(EMBEDDED, matched);
    if (run !== undefined && (mark < 0 || (mark > matched && text.slice(matched, mark).includes(run)))) {
      matched = Math.max(matched, text.indexOf(run, matched) + run.length);
    } else if (mark < 0 || hasOffscreen) {
      // With some children left out, nothing tells which mark is whose.
      pieces.push(text.slice(taken), child);
      taken = text.length;
    } else {
      pieces.push(text.slice(taken, mark), child);
      taken = matched = mark + 1;
    }
  }
  pieces.push(text.slice(taken));
  return pieces.map((piece) => (typeof piece === 'string' ? withoutMarks(piece) : piece));
}

const withoutMarks = (text: string): string => text.replaceAll(EMBEDDED, '');

/** GTK 3 builds a cell of parts, and calls each a cell. Most are empty, or repeat one text. */
function asOneCell(cell: Widget): Widget {
  const parts = cell.children.filter(({ role, actions }) => role === 'table cell' && !actions.includes('toggle'));
  const [name = '', other] = new Set([cell, ...parts].map((part) => part.name).filter(Boolean));
  if (other !== undefined) return cell;
  return { ...cell, name, children: cell.children.filter((child) => !parts.includes(child)) };
}

/** The tree with each link's text in its sentence, and without marks or repeated runs of text. */
export function withPlainText(widget: Widget): Widget {
  if (widget.children.length === 0 && !widget.text?.includes(EMBEDDED)) return widget;
  if (!widget.text) {
    const plain = { ...widget, children: widget.children.map(withPlainText) };
    return widget.role === 'table cell' ? asOneCell(plain) : plain;
  }
  const pieces = piecesOf(widget).map((piece) => (typeof piece === 'string' ? piece : withPlainText(piece)));
  const children = pieces.filter((piece) => typeof piece !== 'string');
  const isDate = children.some(isDatePart);
  const inSentence = (piece: string | Widget) => {
    if (typeof piece === 'string') return piece;
    return isInline(piece) || (isDate && piece.role !== 'push button')
      ? piece.text || (piece.value?.toString() ?? piece.name)
      : '';
  };
  // Its children have lines of their own, so a widget with no words of its own needs no text.
  const hasWords = withoutMarks(widget.text).trim() !== '' || isInline(widget) || widget.states.includes('editable');
  return { ...widget, text: hasWords ? pieces.map(inSentence).join('') : '', children };
}
