interface Holding {
  readonly owner: string;
  readonly isIdle: boolean;
}

/**
 * What gives way when a pool is full and `asker` wants one more, if anything does. The first of equals is chosen.
 * Nothing is taken from an owner who holds no more than the asker, and nothing busy unless that evens the shares.
 */
export function chooseToEvict<Item extends Holding>(pool: readonly Item[], asker: string): Item | undefined {
  const counts = new Map<string, number>();
  for (const { owner } of pool) counts.set(owner, (counts.get(owner) ?? 0) + 1);
  const share = (owner: string) => counts.get(owner) ?? 0;
  const ofLargestOwner = (items: readonly Item[]) =>
    items.reduce<Item | undefined>(
      (best, item) => (best && share(best.owner) >= share(item.owner) ? best : item),
      undefined,
    );

  const idle = ofLargestOwner(
    pool.filter(({ owner, isIdle }) => isIdle && (owner === asker || share(owner) > share(asker))),
  );
  const any = ofLargestOwner(pool.filter(({ owner }) => share(owner) > share(asker) + 1));
  const isHogging = any && share(any.owner) > pool.length / 2 && idle?.owner !== any.owner;
  return isHogging ? any : (idle ?? any);
}
