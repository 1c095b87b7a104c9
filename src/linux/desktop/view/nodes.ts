import type { Address, Widget } from '../../atspi/types.ts';
import type { NativeWindow, Rect } from '../../screen.ts';
import { visibleArea } from './geometry.ts';
import { isFiller, startsPopup } from './roles.ts';

/** A widget in its place. */
export interface Node {
  readonly widget: Widget;
  /** Absent for an application. */
  readonly parent?: Node;
  /** Its top-level widget. */
  readonly top?: Address;
  readonly window?: NativeWindow;
  readonly inPopup: boolean;
  /** How many of its ancestors a snapshot shows. */
  readonly depth: number;
  /** The nearest of itself and its ancestors that is no filler. */
  readonly shown: Widget;
}

export const keyOf = ({ bus, path }: Address): string => bus + path;

export const applicationNode = (widget: Widget): Node => ({ widget, inPopup: false, depth: 0, shown: widget });

export function topNode(widget: Widget, parent: Node, window: NativeWindow | undefined, inPopup: boolean): Node {
  return { widget, parent, top: widget.address, window, inPopup, depth: 1, shown: widget };
}

export function childNode(widget: Widget, parent: Node): Node {
  const filler = isFiller(widget, parent.shown);
  return {
    widget,
    parent,
    top: parent.top,
    window: parent.window,
    inPopup: parent.inPopup || startsPopup(widget.role, parent.widget.role),
    depth: parent.depth + (filler ? 0 : 1),
    shown: filler ? parent.shown : widget,
  };
}

/** Adds `node` and what shows below it, in reading order. `met` skips an open menu that is in the tree twice. */
export function collect(node: Node, into: Node[], met: Set<string>): void {
  const { widget } = node;
  const key = keyOf(widget.address);
  if (met.has(key)) return;
  met.add(key);
  if (node.shown === widget) into.push(node);
  if (widget.role === 'password text') return;
  for (const child of widget.children) {
    if (!child.states.includes('hidden')) collect(childNode(child, node), into, met);
  }
}

export function areaOf(node: Node): Rect | undefined {
  if (!node.window || node.inPopup) return undefined;
  const path: Widget[] = [];
  for (let step = node; step.parent; step = step.parent) path.unshift(step.widget);
  return visibleArea(path, node.window);
}
