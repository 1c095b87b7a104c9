/** How much of `limit` each of so many callers can count on: an equal part, and never nothing. */
export const fairShare = (limit: number, callers: number): number => Math.max(1, Math.floor(limit / callers));

/** How many of `items` each caller holds. */
export function holdings<Item>(items: Iterable<Item>, callerOf: (item: Item) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(callerOf(item), (counts.get(callerOf(item)) ?? 0) + 1);
  return counts;
}
