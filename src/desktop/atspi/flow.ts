// A word processor lists only the paragraphs that are in view. Each names the one before it and the one after it,
// and those links lead through the whole document.
import { addressOf, GetChildAtIndex, GetIndexInParent, GetRelationSet, isObject, keyOf } from './protocol.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

export const RELATION = { labelledBy: 2, flowsTo: 10, flowsFrom: 11, embeds: 13 };
/** A table holds cells, which hold paragraphs. */
const MAX_NESTING = 3;

export async function related(visit: Visit, address: Address, relation: number): Promise<Address | undefined> {
  const relations = (await visit.ask(address, GetRelationSet)) ?? [];
  const target = relations.find(([kind]) => kind === relation)?.[1].find(isObject);
  return target && addressOf(target);
}

/** The first of these widgets that is in the flow, or else the first below them. A page's header is not in it. */
async function firstInFlow(visit: Visit, widgets: readonly Address[], depth = 0): Promise<Address | undefined> {
  const linked = async (widget: Address) =>
    (await related(visit, widget, RELATION.flowsTo)) ?? related(visit, widget, RELATION.flowsFrom);
  for (const widget of widgets) if (await linked(widget)) return widget;
  if (depth >= MAX_NESTING || widgets.length === 0) return undefined;
  const firsts = await Promise.all(widgets.map((widget) => visit.ask(widget, GetChildAtIndex, 0)));
  const below = firsts.flatMap((child) => (child && isObject(child) ? addressOf(child) : []));
  return firstInFlow(visit, below, depth + 1);
}

/** Not by its state: a paragraph that was first reached while out of view never says that it shows. */
export const isInView = async (visit: Visit, paragraph: Address): Promise<boolean> =>
  ((await visit.ask(paragraph, GetIndexInParent)) ?? -1) >= 0;

/** Up to `limit` paragraphs that are out of view, nearest first. */
async function follow(visit: Visit, start: Address, relation: number, limit: number): Promise<Address[]> {
  const found: Address[] = [];
  const met = new Set([keyOf(start)]);
  let next = await related(visit, start, relation);
  while (next && !met.has(keyOf(next)) && found.length < limit) {
    met.add(keyOf(next));
    const [isListed, following] = await Promise.all([isInView(visit, next), related(visit, next, relation)]);
    if (!isListed) found.push(next);
    next = following;
  }
  return found;
}

/** The paragraphs before and after those in view, in reading order, up to `limit` on each side. */
export async function flowAround(visit: Visit, inView: readonly Address[], limit: number) {
  const start = await firstInFlow(visit, inView);
  if (!start) return { before: [], after: [] };
  const [before, after] = await Promise.all([
    follow(visit, start, RELATION.flowsFrom, limit),
    follow(visit, start, RELATION.flowsTo, limit),
  ]);
  return { before: before.reverse(), after };
}
