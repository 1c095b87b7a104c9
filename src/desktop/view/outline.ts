import { describeWidget, joinLines } from './format.ts';
import { idOf, type Node, topOf } from './nodes.ts';
import { behindDialogs, leftOut } from './omissions.ts';
import type { Refs } from './refs.ts';
import type { Survey } from './survey.ts';

export interface OutlineLimits {
  readonly maxDepth: number;
  readonly maxElements: number;
}

/** Keeps the shallowest nodes, so that one long list does not push out the rest of a window. */
function withinBudget(nodes: readonly Node[], budget: number): readonly Node[] {
  if (nodes.length <= budget) return nodes;
  const depths = nodes.map(({ depth }) => depth).sort((a, b) => a - b);
  const last = depths[budget - 1] ?? 0;
  let room = budget - depths.indexOf(last);
  return nodes.filter(({ depth }) => depth < last || (depth === last && room-- > 0));
}

/** A survey as an indented list. A line whose children were cut says how many. */
export function outline({ nodes, gaps, notes }: Survey, refs: Refs, { maxDepth, maxElements }: OutlineLimits): string {
  const base = nodes[0]?.depth ?? 0;
  const blocked = behindDialogs(nodes);
  const usable = nodes.filter((node) => !blocked.has(node));
  const shallow = usable.filter(({ depth }) => depth - base <= maxDepth);
  const kept = new Set(withinBudget(shallow, maxElements));
  const lines: { text: string; omitted: number }[] = [];
  const open: typeof lines = [];
  for (const node of nodes) {
    const level = node.depth - base;
    open.length = Math.min(open.length, level);
    if (kept.has(node)) {
      const line = { text: `${'  '.repeat(level)}- ${refs.line(node)}`, omitted: 0 };
      lines.push(line);
      open.push(line);
    } else {
      const holder = open.at(-1);
      if (holder) holder.omitted++;
    }
  }
  const limits = [
    shallow.length < usable.length && `max_depth ${maxDepth}`,
    kept.size < shallow.length && `max_elements ${maxElements}`,
  ].filter(Boolean);
  return joinLines(
    lines.map(({ text, omitted }) => (omitted ? `${text} [+${omitted} more]` : text)).join('\n') ||
      'No accessible elements.',
    limits.length > 0 &&
      `Cut at ${limits.join(' and ')}: ${kept.size} of ${nodes.length} elements shown. For the rest, raise the limit, give desktop_snapshot the ref of a line marked "more", or use desktop_find.`,
    blocked.size > 0 && 'A window that waits for a dialog is shown as one line. Give its ref to see it.',
    ...leftOut([...kept], nodes, refs),
    ...gaps,
    ...notes,
  );
}

/** What each widget's line said, by its ID. For an element, also the ID of its window's widget. */
export type Baseline = ReadonlyMap<string, { readonly line: string; readonly window?: string }>;

export const baselineOf = ({ nodes }: Survey): Baseline =>
  new Map(
    nodes.map((node) => {
      const window = node.depth > 1 ? idOf(topOf(node).widget) : undefined;
      return [idOf(node.widget), { line: describeWidget(node.widget), window }];
    }),
  );

/** At most `limit` lines: `~` changed, `+` new, `-` gone. A partial survey cannot tell what is gone. */
export function differences(before: Baseline, survey: Survey, refs: Refs, limit: number, goneLimit = limit): string[] {
  const now = baselineOf(survey);
  const changed: Node[] = [];
  const added: Node[] = [];
  for (const node of survey.nodes) {
    const key = idOf(node.widget);
    if (before.get(key)?.line !== now.get(key)?.line) (before.has(key) ? changed : added).push(node);
  }
  // The line of a window that has closed stands for all that was in it.
  const wentWithWindow = (window?: string) => window !== undefined && before.has(window) && !now.has(window);
  const gone =
    survey.gaps.length > 0 ? [] : [...before].filter(([key, { window }]) => !now.has(key) && !wentWithWindow(window));
  const lines = [...changed, ...added]
    .slice(0, limit)
    .map((node, index) => `${index < changed.length ? '~' : '+'} ${refs.line(node)}`);
  for (const [key, { line }] of gone.slice(0, Math.min(goneLimit, limit - lines.length)))
    lines.push(`- ${refs.prefixAt(key)}${line}`);
  const more = changed.length + added.length + gone.length - lines.length;
  return more > 0 ? [...lines, `… and ${more} more changes. desktop_snapshot shows the whole.`] : lines;
}
