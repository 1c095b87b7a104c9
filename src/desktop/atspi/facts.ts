import { kindOf } from './kind.ts';
import {
  ATSPI,
  addressOf,
  CACHE_PATH,
  type CacheItem,
  GetAll,
  GetChildAtIndex,
  GetItems,
  GetState,
  isObject,
  keyOf,
} from './protocol.ts';
import { roleName } from './roles.ts';
import { hasState } from './states.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

/** What an application's cache holds about a widget. */
export interface Facts {
  readonly address: Address;
  readonly role: string;
  readonly name: string;
  readonly stateWords: readonly number[];
  readonly interfaces: readonly string[];
  /** Negative where the cache does not say. */
  readonly childCount: number;
  /** Only where the cache has them all. */
  readonly children?: readonly Address[];
}

export type Cache = (address: Address) => Facts | undefined;

export const NO_CACHE: Cache = () => undefined;

export const supports = (facts: Facts, name: string): boolean => facts.interfaces.includes(ATSPI + name);

/** GTK 4 spends more on each call than on what it asks for, so one call for all the properties beats two. */
async function nameAndChildCount(visit: Visit, address: Address): Promise<[string, number | undefined]> {
  if (visit.toolkit !== 'gtk4') {
    return Promise.all([visit.name(address), visit.number(address, 'Accessible', 'ChildCount')]);
  }
  const { Name, ChildCount } = Object.fromEntries((await visit.ask(address, GetAll, `${ATSPI}Accessible`)) ?? []);
  return [typeof Name === 'string' ? Name : '', typeof ChildCount === 'number' ? ChildCount : undefined];
}

/** Qt calls a scroll area a filler. Its last child is a filler too, which holds a scroll bar. */
async function isQtScrollArea(visit: Visit, { address, role, stateWords, childCount }: Facts): Promise<boolean> {
  if (visit.toolkit !== 'qt' || role !== 'filler' || childCount < 2 || !hasState(stateWords, 'focusable')) return false;
  const last = await visit.ask(address, GetChildAtIndex, childCount - 1);
  const inner = last && isObject(last) ? await visit.ask(addressOf(last), GetChildAtIndex, 0) : undefined;
  const kind = inner && isObject(inner) ? await kindOf(visit, addressOf(inner)) : undefined;
  return kind !== undefined && roleName(kind.role) === 'scroll bar';
}

/** Nothing if the widget has gone. */
export async function askFacts(visit: Visit, address: Address): Promise<Facts | undefined> {
  const [kind, stateWords, [name, childCount = 0]] = await Promise.all([
    kindOf(visit, address),
    visit.ask(address, GetState),
    nameAndChildCount(visit, address),
  ]);
  if (!kind || !stateWords || hasState(stateWords, 'defunct')) return undefined;
  const facts = { address, role: roleName(kind.role), name, stateWords, interfaces: kind.interfaces, childCount };
  return (await isQtScrollArea(visit, facts)) ? { ...facts, role: 'scroll pane' } : facts;
}

function wholeFamily(items: readonly CacheItem[], count: number): Address[] | undefined {
  const ordered = items.toSorted((a, b) => a[3] - b[3]);
  const isWhole = ordered.length === count && ordered.every((item, index) => item[3] === index);
  return isWhole ? ordered.map(([self]) => addressOf(self)) : undefined;
}

/** Qt's cache is empty, GTK 4's is about as slow as asking each widget, and GTK 3's can lack widgets. */
export async function askCache(visit: Visit): Promise<Cache> {
  if (visit.toolkit !== 'atk') return NO_CACHE;
  const items = new Map<string, CacheItem>();
  const families = new Map<string, CacheItem[]>();
  for (const item of (await visit.ask({ bus: visit.peer.root.bus, path: CACHE_PATH }, GetItems)) ?? []) {
    items.set(keyOf(addressOf(item[0])), item);
    const parent = keyOf(addressOf(item[2]));
    const family = families.get(parent);
    if (family) family.push(item);
    else families.set(parent, [item]);
  }
  return (address) => {
    const key = keyOf(address);
    const item = items.get(key);
    if (!item || hasState(item[9], 'defunct')) return undefined;
    const [, , , , childCount, interfaces, name, role, , stateWords] = item;
    const children = wholeFamily(families.get(key) ?? [], childCount);
    return { address, role: roleName(role), name, stateWords, interfaces, childCount, children };
  };
}
