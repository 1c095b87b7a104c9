import type { Rect } from '../screen.ts';
import { type Facts, supports } from './facts.ts';
import { flowAround } from './flow.ts';
import { CORNER, coordinatesOf, extentsOf } from './geometry.ts';
import {
  addressOf,
  GetAccessibleAtPoint,
  GetChildAtIndex,
  GetChildren,
  GetIndexInParent,
  isObject,
} from './protocol.ts';
import { hasState } from './states.ts';
import { readCells, sheetInView, tableOf } from './tables.ts';
import type { Address, Grid, TreeLimits } from './types.ts';
import type { Visit } from './visit.ts';

const PAGE = 64;
/** GetChildren makes a table create an object for each of its cells. */
const MANY = 256;
const TABLES = new Set(['table', 'tree table', 'tree', 'list']);

export interface Children {
  readonly addresses: readonly Address[];
  readonly isCut?: boolean;
  readonly hasOffscreen?: boolean;
  readonly grid?: Grid;
}

type Wanted = Omit<TreeLimits, 'deadlineMs'>;

async function range(visit: Visit, parent: Address, start: number, end: number): Promise<Address[]> {
  const indexes = Array.from({ length: end - start }, (_, offset) => start + offset);
  const children = await Promise.all(indexes.map((index) => visit.ask(parent, GetChildAtIndex, index)));
  return children.flatMap((child) => (child && isObject(child) ? [addressOf(child)] : []));
}

const isLevelWith = (box: Rect, cell: Rect | undefined) =>
  cell !== undefined && cell.y < box.y + box.height && cell.y + cell.height > box.y;

async function indexInView(visit: Visit, table: Address, box: Rect): Promise<number | undefined> {
  const [x, y] = [box.x + Math.min(box.width >> 1, 20), box.y + (box.height >> 1)];
  const cell = await visit.ask(table, GetAccessibleAtPoint, x, y, coordinatesOf(visit));
  const index = cell && isObject(cell) ? await visit.ask(addressOf(cell), GetIndexInParent) : undefined;
  return index !== undefined && index >= 0 ? index : undefined;
}

/** The first page, which has the headers, and those around a cell in view, as far as they show anything. */
async function cellsInView(visit: Visit, table: Address, count: number, limit: number): Promise<Children> {
  const box = await extentsOf(visit, table, CORNER);
  if (!box) return { addresses: [], isCut: true };
  const anchor = await indexInView(visit, table, box);
  const pages = new Map<number, Address[]>();
  const read = async (page: number) => {
    const cells = await range(visit, table, page * PAGE, Math.min(count, (page + 1) * PAGE));
    // Not by state: GTK 3 calls every cell showing.
    const places = await Promise.all(cells.map((cell) => extentsOf(visit, cell, CORNER)));
    const shown = cells.filter((_, index) => isLevelWith(box, places[index]));
    pages.set(page, shown);
    return shown.length > 0;
  };
  const hasRoom = () => pages.size * PAGE <= limit + 3 * PAGE;
  const middle = Math.floor((anchor ?? 0) / PAGE);
  for (let page = middle; page * PAGE < count && hasRoom() && (await read(page)); ) page++;
  for (let page = middle - 1; page > 0 && hasRoom() && (await read(page)); ) page--;
  if (!pages.has(0)) await read(0);
  const addresses = [...pages].sort(([a], [b]) => a - b).flatMap(([, cells]) => cells);
  return { addresses, isCut: anchor === undefined || !hasRoom(), hasOffscreen: addresses.length < count };
}

async function listedChildren(visit: Visit, facts: Facts, limit: number, includeHidden = false): Promise<Children> {
  if (facts.children) return { addresses: facts.children };
  const { address } = facts;
  const count =
    facts.childCount >= 0 ? facts.childCount : ((await visit.number(address, 'Accessible', 'ChildCount')) ?? 0);
  if (count <= 0) return { addresses: [] };
  const isTable = hasState(facts.stateWords, 'managesDescendants') || TABLES.has(facts.role);
  if (count > MANY && isTable && !includeHidden && visit.toolkit !== 'gtk4') {
    return cellsInView(visit, address, count, limit);
  }
  if (count > Math.max(MANY, limit)) return { addresses: await range(visit, address, 0, limit), isCut: true };
  return { addresses: ((await visit.ask(address, GetChildren)) ?? []).filter(isObject).map(addressOf) };
}

async function childrenOfTable(visit: Visit, facts: Facts, wanted: Wanted): Promise<Children | undefined> {
  const makesCells = hasState(facts.stateWords, 'managesDescendants');
  const table = makesCells || wanted.asDocument ? await tableOf(visit, facts) : undefined;
  if (!table) return undefined;
  if (wanted.asDocument) {
    // A page's table is read through its children, since they include its caption.
    const isInPage = supports(facts, 'Hypertext') && !wanted.range;
    if (isInPage) return undefined;
    const { addresses, range } = await readCells(visit, table, wanted.range);
    return { addresses, grid: { ...table, range } };
  }
  if (!table.isSheet) return undefined;
  const { addresses, range } = await sheetInView(visit, table, wanted.cells);
  return { addresses, grid: { ...table, range }, hasOffscreen: true };
}

/** Asks for about `limit` at most, however many there are. */
export async function childrenOf(visit: Visit, facts: Facts, limit: number, wanted: Wanted): Promise<Children> {
  const cells = await childrenOfTable(visit, facts, wanted);
  if (cells) return cells;
  const listed = await listedChildren(visit, facts, limit, wanted.includeHidden || wanted.allRows);
  if (facts.role !== 'document text') return listed;
  const { before, after } = await flowAround(visit, listed.addresses, wanted.includeOffscreen ? limit : 1);
  return { ...listed, addresses: [...before, ...listed.addresses, ...after] };
}
