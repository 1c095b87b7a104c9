// A service with Restart=always and a RestartSec of a few seconds never reaches its start limit, so systemd never
// calls it failed. It shows only in its count of restarts.
import { listUnits } from './list.ts';
import type { Manager } from './manager.ts';
import { parseCount, parseTime } from './parse.ts';
import { showUnits, type Unit } from './unit.ts';

const MIN_RESTARTS = 3;
/** A service that has been up for this long has got over its restarts. */
const STABLE_AFTER_MS = 60_000;

function isLooping({ properties }: Unit): boolean {
  const restartsOften = (parseCount(properties.NRestarts) ?? 0) >= MIN_RESTARTS;
  if (properties.SubState?.startsWith('auto-restart')) return restartsOften || properties.Result !== 'success';
  const changed = parseTime(properties.StateChangeTimestamp);
  return restartsOften && changed !== undefined && Date.now() - changed.getTime() < STABLE_AFTER_MS;
}

/** The services that keep ending and being restarted. */
export async function crashLoops(manager: Manager): Promise<Unit[]> {
  const lists = await Promise.all(
    ['activating', 'active'].map((state) => listUnits(manager, { type: 'service', state })),
  );
  const names = new Set(lists.flat().map(({ unit }) => unit));
  return (await showUnits(manager, [...names])).filter(isLooping);
}
