// What a snapshot or a search leaves out, and the sentences that say so.
import { rangeName } from '../atspi/cells.ts';
import type { Widget } from '../atspi/types.ts';
import { MAX_QUOTED } from './format.ts';
import { type Node, topOf } from './nodes.ts';
import type { Refs } from './refs.ts';
import { isDialog } from './windows.ts';

const MAX_NAMED = 5;

/** The elements of windows that cannot be used until a modal dialog of their application is answered. */
export function behindDialogs(nodes: readonly Node[]): Set<Node> {
  const isModal = ({ widget, window }: Node) => window && (window.blocks || widget.states.includes('modal'));
  const modals = nodes.filter((node) => node.depth === 1 && isModal(node));
  function isBlocked({ widget, parent, window }: Node): boolean {
    if (!window || window.focused) return false;
    if (modals.some((modal) => modal.window?.blocks === window.id)) return true;
    return (
      !isDialog(widget) && modals.some((modal) => modal.parent === parent && modal.widget.states.includes('modal'))
    );
  }
  return new Set(modals.length > 0 ? nodes.filter((node) => node.depth > 1 && isBlocked(topOf(node))) : []);
}

/** A nameless container has no line, so the nearest widget above it speaks for it. */
const lostChildren = (widget: Widget, listed: ReadonlySet<Widget>): boolean =>
  widget.hasOffscreen === true || widget.children.some((child) => !listed.has(child) && lostChildren(child, listed));

function refsOf(nodes: readonly Node[], refs: Refs): string {
  const named = nodes.slice(0, MAX_NAMED).map((node) => refs.of(node));
  return named.join(', ') + (nodes.length > MAX_NAMED ? ' and others' : '');
}

const sheetNotes = (nodes: readonly Node[], refs: Refs, verb: string): string[] =>
  nodes.flatMap((node) => {
    const { grid } = node.widget;
    if (!grid) return [];
    return `Of ${refs.of(node)}, only the filled cells of ${rangeName(grid.range)} were ${verb}. desktop_read gives any range, and desktop_find any cell by its name.`;
  });

export function opaqueNotes(nodes: readonly Node[], refs: Refs): string[] {
  const opaque = nodes.filter(({ widget }) => widget.states.includes('opaque'));
  if (opaque.length === 0) return [];
  return [
    `What is drawn in ${refsOf(opaque, refs)} is not accessible. Use desktop_observe, or another view of the application, such as a list.`,
  ];
}

export function unmadeRowNotes(nodes: readonly Node[], refs: Refs): string[] {
  const lists = nodes.filter(({ widget }) => widget.hasUnmadeRows);
  if (lists.length === 0) return [];
  return [
    `Of ${refsOf(lists, refs)}, only the rows in view can be read. For the others use desktop_scroll, or the application's search.`,
  ];
}

/** `nodes` are those of `all` that a snapshot shows. */
export function leftOut(nodes: readonly Node[], all: readonly Node[], refs: Refs): string[] {
  const listed = new Set(all.map(({ widget }) => widget));
  const scrolled = nodes.filter(({ widget }) => !widget.grid && lostChildren(widget, listed));
  const hasCutText = nodes.some(({ widget: { name, text = '' } }) => Math.max(name.length, text.length) > MAX_QUOTED);
  const notes = [
    scrolled.length > 0 && `More is off screen in ${refsOf(scrolled, refs)}. desktop_find and desktop_read reach it.`,
    hasCutText && 'Text marked … is cut. desktop_read gives all of it.',
  ];
  return [
    ...notes.filter((note) => note !== false),
    ...unmadeRowNotes(nodes, refs),
    ...sheetNotes(nodes, refs, 'listed'),
    ...opaqueNotes(nodes, refs),
  ];
}

export const isLongTable = ({ widget }: Node): boolean => widget.hasOffscreen === true && !widget.grid;

/** For the nodes that a search went through. */
export function unsearched(nodes: readonly Node[], refs: Refs): string[] {
  const tables = nodes.filter(isLongTable);
  const notes = tables.map(
    (table) => `Of ${refs.of(table)}, only the rows in view were searched. desktop_read gives the rest.`,
  );
  return [
    ...notes,
    ...unmadeRowNotes(nodes, refs),
    ...sheetNotes(nodes, refs, 'searched'),
    ...opaqueNotes(nodes, refs),
  ];
}
