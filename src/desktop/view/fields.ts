import type { Widget } from '../atspi/types.ts';
import type { Rect } from '../screen.ts';
import { isInside, type Node } from './nodes.ts';

/** Whether it takes a value itself. Its label usually has the same name. */
export const isField = ({ role, states }: Widget): boolean =>
  states.includes('editable') ||
  states.includes('checkable') ||
  /^(combo box|list box|slider|spin button|password text|date editor)$/.test(role);

/** How far a field is from a label that stands to its left, or just above it. */
function gapBetween(label: Rect, field: Rect): number {
  const middle = label.y + label.height / 2;
  const toRight = field.x - label.x;
  if (toRight > 0 && middle >= field.y && middle <= field.y + field.height) return toRight - label.width;
  const below = field.y - label.y - label.height;
  const isUnder = below >= 0 && below < label.height && Math.abs(toRight) < label.width;
  return isUnder ? below + label.width : Infinity;
}

/** The one field in a row or a group, which often has the name that the field lacks. */
export function fieldInside(holder: Node, nodes: readonly Node[]): Node | undefined {
  if (!/^(list item|panel|grouping|section|table row)$/.test(holder.widget.role)) return undefined;
  const [field, other] = nodes.filter((node) => isField(node.widget) && isInside(node, holder));
  return other || field?.widget.role.startsWith('radio') ? undefined : field;
}

/** GTK 3 and Qt name a drop-down list after its option, and Qt a nameless field after the group that it is in. */
const hasOwnName = ({ widget, parent }: Node): boolean =>
  widget.name !== '' && widget.role !== 'combo box' && widget.name !== parent?.widget.name;

/** Many forms only put a label beside a nameless field, and do not tell accessibility that the two belong together. */
export function fieldBeside(label: Node, nodes: readonly Node[]): Node | undefined {
  const { role, extents } = label.widget;
  if (role !== 'label' || !extents) return undefined;
  const gapTo = ({ widget }: Node) => (widget.extents ? gapBetween(extents, widget.extents) : Infinity);
  const fields = nodes.filter((node) => node.top === label.top && isField(node.widget) && !hasOwnName(node));
  return fields.filter((node) => gapTo(node) < Infinity).sort((a, b) => gapTo(a) - gapTo(b))[0];
}
