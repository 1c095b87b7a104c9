// The way from a widget up to its application. Usually each widget names its parent. Where one toolkit is embedded in
// another, as in LibreOffice, those names end at a window that the application does not list. The rest of the way is
// then found from above.
import { addressOf, GetChildren, isObject, keyOf, type Reference, ROOT_PATH } from './protocol.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

const MAX_ANCESTORS = 200;
const MAX_SEARCH_DEPTH = 8;
const MAX_SEARCHED = 500;
/** A widget with more children is a list or a table, and no part of a window's frame. */
const MAX_FRAME_CHILDREN = 64;

export async function parentOf(visit: Visit, address: Address): Promise<Address | undefined> {
  if (address.path === ROOT_PATH) return undefined;
  const parent = await visit.property(address, 'Accessible', 'Parent');
  return Array.isArray(parent) && isObject(parent as Reference) ? addressOf(parent as Reference) : undefined;
}

/** The widget, then each parent that is named. */
async function namedLine(visit: Visit, address: Address): Promise<Address[]> {
  const line = new Map([[keyOf(address), address]]);
  let next = await parentOf(visit, address);
  while (next && !line.has(keyOf(next)) && line.size <= MAX_ANCESTORS) {
    line.set(keyOf(next), next);
    next = await parentOf(visit, next);
  }
  return [...line.values()];
}

/** Each line that leads one step further down. A line starts at its lowest widget. */
async function linesBelow(visit: Visit, line: readonly Address[]): Promise<Address[][]> {
  const [lowest = visit.peer.root] = line;
  const count = (await visit.number(lowest, 'Accessible', 'ChildCount')) ?? 0;
  if (count <= 0 || count > MAX_FRAME_CHILDREN) return [];
  const children = (await visit.ask(lowest, GetChildren)) ?? [];
  return children.filter(isObject).map((child) => [addressOf(child), ...line]);
}

/** Searches down from the application for any widget of `broken`, and joins the two lines there. */
async function mended(visit: Visit, broken: readonly Address[]): Promise<readonly Address[]> {
  const keys = broken.map(keyOf);
  let lines = [[visit.peer.root]];
  for (let depth = 0; depth < MAX_SEARCH_DEPTH && lines.length <= MAX_SEARCHED; depth++) {
    lines = (await Promise.all(lines.map((line) => linesBelow(visit, line)))).flat();
    for (const line of lines) {
      const joint = line[0] ? keys.indexOf(keyOf(line[0])) : -1;
      if (joint >= 0) return [...broken.slice(0, joint), ...line];
    }
  }
  return broken;
}

/** From its parent up to its application, or as far as the way can be found. */
export async function ancestorsOf(visit: Visit, address: Address): Promise<Address[]> {
  const line = await namedLine(visit, address);
  return (line.at(-1)?.path === ROOT_PATH ? line : await mended(visit, line)).slice(1);
}
