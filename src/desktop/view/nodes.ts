import { keyOf } from '../atspi/protocol.ts';
import type { Address, Widget } from '../atspi/types.ts';
import type { NativeWindow, Rect, Screen } from '../screen.ts';
import { isScrolledAway, onDesktop, overlap } from './geometry.ts';
import { isClosedDropDown, isFiller, startsPopup } from './roles.ts';

/** A widget in its place. */
export interface Node {
  readonly widget: Widget;
  /** Absent for an application. */
  readonly parent?: Node;
  /** Its top-level widget. */
  readonly top?: Address;
  readonly window?: NativeWindow;
  readonly inPopup: boolean;
  readonly display: Screen['kind'];
  /** How many of its ancestors a snapshot shows. */
  readonly depth: number;
  /** The nearest of itself and its ancestors that is no filler. */
  readonly shown: Widget;
}

/** Unlike its address, never that of a widget from before the bus restarted. */
export const idOf = ({ epoch, address }: Widget): string => `${epoch} ${keyOf(address)}`;

export const applicationNode = (widget: Widget, display: Screen['kind']): Node => ({
  widget,
  display,
  inPopup: false,
  depth: 0,
  shown: widget,
});

export function topNode(widget: Widget, parent: Node, window: NativeWindow | undefined, inPopup: boolean): Node {
  return { widget, parent, top: widget.address, window, inPopup, display: parent.display, depth: 1, shown: widget };
}

export const topOf = (node: Node): Node => (node.parent?.parent ? topOf(node.parent) : node);

export const isInside = (node: Node, outer: Node): boolean =>
  node.parent !== undefined && (node.parent === outer || isInside(node.parent, outer));

export const isHidden = ({ states }: Widget): boolean => states.includes('hidden');

export const isOffscreen = ({ states }: Widget): boolean => states.includes('offscreen');

export const asHidden = (widget: Widget): Widget =>
  isHidden(widget) ? widget : { ...widget, states: [...widget.states, 'hidden'] };

/** GTK 3 and Qt number their objects under one path. GTK 4 has paths of its own. */
export const isGtk4 = ({ path }: Address): boolean => !path.startsWith('/org/a11y/atspi/accessible/');

export function childNode(child: Widget, parent: Node): Node {
  const widget = isHidden(parent.widget) ? asHidden(child) : child;
  const filler = isFiller(widget, parent.shown);
  return {
    widget,
    parent,
    top: parent.top,
    window: parent.window,
    display: parent.display,
    inPopup: parent.inPopup || startsPopup(widget, parent.widget),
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
  if (widget.role === 'password text' || isClosedDropDown(widget)) return;
  for (const child of widget.children) {
    if (!isHidden(child)) collect(childNode(child, node), into, met);
  }
}

/** Only X11 tells a toolkit where its popups are, and GTK 4 does not ask. */
const placesPopups = ({ display, widget }: Node) => display === 'x11' && !isGtk4(widget.address);

/** Absent when none of it shows, or its place cannot be known. */
export function areaOf(node: Node): Rect | undefined {
  const { widget, window, inPopup } = node;
  if (!window || window.minimized || isHidden(widget) || isOffscreen(widget)) return undefined;
  const path: Node[] = [];
  for (let step = node; step.parent; step = step.parent) path.unshift(step);
  const [top = node] = path;
  if (top === node) return window.area;
  if (!widget.extents || (inPopup && !placesPopups(node))) return undefined;
  if (isScrolledAway(path.filter((step) => step.inPopup === inPopup).map((step) => step.widget))) return undefined;
  const area = onDesktop(widget.extents, top.widget, window);
  return inPopup || overlap(area, window.area) ? area : undefined;
}
