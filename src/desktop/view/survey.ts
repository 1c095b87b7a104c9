import type { Tree, TreeLimits } from '../atspi/types.ts';
import type { NativeWindow } from '../screen.ts';
import { quote } from './format.ts';
import { collect, type Node } from './nodes.ts';

export const WHOLE: TreeLimits = { maxDepth: 100, maxNodes: 10_000, deadlineMs: 5000 };
export const TOP_LEVELS: TreeLimits = { maxDepth: 1, maxNodes: 200, deadlineMs: 2000 };
/** Lines show no places. Windows and containers keep theirs, which pair windows and tell popups. */
export const FOR_LINES: Partial<TreeLimits> = { skipLeafExtents: true };

export const FOR_SEARCH: Partial<TreeLimits> = { includeOffscreen: true, wholeText: true };

const WHY_CUT = {
  time: 'did not answer in time; it may be busy or frozen',
  nodes: `has more than ${WHOLE.maxNodes} elements; give a ref to read one part`,
  depth: `is nested more than ${WHOLE.maxDepth} deep; give a ref to read one part`,
};

/** One reading of a part of the desktop. */
export class Survey {
  /** In reading order, without fillers. */
  readonly nodes: Node[] = [];
  /** Why it is partial, a sentence each. */
  readonly gaps: string[] = [];
  readonly notes: string[] = [];
  /** The keys of widgets that went away while it was made. Whatever replaced them is missing from it. */
  readonly vanished = new Set<string>();
  /** The windows that it was narrowed to, if it was. */
  windows: readonly NativeWindow[] = [];
  readonly #met = new Set<string>();

  add(node: Node): void {
    collect(node, this.nodes, this.#met);
  }

  markCut(name: string, cut: Tree['cut']): void {
    if (cut) this.gaps.push(`Partial: ${quote(name)} ${WHY_CUT[cut]}.`);
  }
}
