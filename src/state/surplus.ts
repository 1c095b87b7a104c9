// What to remove when more is kept than the limits allow. The rules are the same for every kind of store.
import type { OutputLimits } from './stores.ts';

const MAX_CALL_OUTPUTS = 200;

interface Kept {
  readonly owner: string;
  readonly bytes: number;
  readonly mustStay: boolean;
}

/** What must go so that the rest fits. Whoever holds most loses their oldest, so one caller cannot push out another's. */
export function surplusOf<Item extends Kept>(oldestFirst: readonly Item[], maxBytes: number): Item[] {
  const holders = new Map<string, { bytes: number; removable: Item[] }>();
  let total = 0;
  for (const item of oldestFirst.toReversed()) {
    const holder = holders.get(item.owner) ?? { bytes: 0, removable: [] };
    holders.set(item.owner, holder);
    holder.bytes += item.bytes;
    total += item.bytes;
    if (!item.mustStay) holder.removable.push(item);
  }
  const surplus: Item[] = [];
  while (total > maxBytes) {
    const [largest] = [...holders.values()].filter(({ removable }) => removable[0]).sort((a, b) => b.bytes - a.bytes);
    const item = largest?.removable.pop();
    if (!largest || !item) break;
    largest.bytes -= item.bytes;
    total -= item.bytes;
    surplus.push(item);
  }
  return surplus;
}

export interface OutputFacts {
  /** The call's ID, a dot, and a digest of its caller. */
  readonly name: string;
  readonly bytes: number;
  readonly ageMs: number;
  /** How its task stands, if it has one. */
  readonly task?: 'active' | 'finished' | null;
}

/** The names of the outputs to remove. `takenBytes` of the total go to the tasks' results. */
export function surplusOutputs(outputs: readonly OutputFacts[], limits: OutputLimits, takenBytes: number): string[] {
  const oldestFirst = outputs.toSorted((a, b) => b.ageMs - a.ageMs);
  // A task's output ages with its task.
  const ofCalls = oldestFirst.filter(({ task }) => !task);
  const outdated = new Set(
    ofCalls.filter(
      ({ ageMs }, index) => ageMs > limits.retentionSeconds * 1000 || index < ofCalls.length - MAX_CALL_OUTPUTS,
    ),
  );
  const rest = oldestFirst.filter((output) => !outdated.has(output));
  // A result has just pointed to the newest.
  const newest = rest.findLast(({ task }) => task !== 'active');
  const surplus = surplusOf(
    rest.map((output) => ({
      name: output.name,
      bytes: output.bytes,
      owner: output.name.split('.')[1] ?? '',
      mustStay: output.task === 'active' || output === newest,
    })),
    limits.maxKeptTotalBytes - takenBytes,
  );
  return [...outdated, ...surplus].map(({ name }) => name);
}
