// Tables and sheets, read by row and column. A sheet has billions of cells, and makes a new short-lived object each
// time that one is asked for. So a sheet's cell is known by its place, and only those that hold something are listed.
import { type Cell, type CellRange, cellCount, cellsIn, MAX_CELLS, parseCell } from './cells.ts';
import { type Facts, supports } from './facts.ts';
import { CORNER, coordinatesOf, extentsOf } from './geometry.ts';
import { addressOf, GetAccessibleAt, GetAccessibleAtPoint, GetState, GetText, isObject } from './protocol.ts';
import { hasState } from './states.ts';
import type { Address, Grid } from './types.ts';
import type { Visit } from './visit.ts';

const MIN_SHEET_COLUMNS = 256;
/** Accessibility does not say which part of a sheet is used, so it is read in blocks until one is empty. */
const BLOCK = { rows: 50, columns: 26 };
const EDGE_PIXELS = 2;

type Table = Omit<Grid, 'range'> & { readonly address: Address };

/** Nothing unless the widget can be read by row and column. */
export async function tableOf(visit: Visit, facts: Facts): Promise<Table | undefined> {
  if (!supports(facts, 'Table')) return undefined;
  const size = (name: string) => visit.number(facts.address, 'Table', name);
  const [rows = 0, columns = 0] = await Promise.all([size('NRows'), size('NColumns')]);
  const isSheet = columns >= MIN_SHEET_COLUMNS && hasState(facts.stateWords, 'managesDescendants');
  return rows > 0 && columns > 0 ? { address: facts.address, rows, columns, isSheet } : undefined;
}

async function cellAt(visit: Visit, table: Address, place: Cell, isSheet: boolean): Promise<Address | undefined> {
  const cell = await visit.ask(table, GetAccessibleAt, place.row, place.column);
  return cell && isObject(cell) ? { ...addressOf(cell), place, sheet: isSheet ? table.path : undefined } : undefined;
}

/** The address at which a widget answers now. Only a sheet's cell changes it. */
export async function renewed(visit: Visit, address: Address): Promise<Address> {
  const { bus, sheet, place } = address;
  return (sheet && place && (await cellAt(visit, { bus, path: sheet }, place, true))) || address;
}

async function cellsAt(visit: Visit, { address, isSheet }: Table, places: readonly Cell[]): Promise<Address[]> {
  const cells = await Promise.all(places.map((place) => cellAt(visit, address, place, isSheet)));
  return cells.filter((cell) => cell !== undefined);
}

/** Of a sheet, the cells that hold something or have the focus. */
async function cellsOf(visit: Visit, table: Table, range: CellRange, withFocused = false): Promise<Address[]> {
  const cells = await cellsAt(visit, table, cellsIn(range));
  if (!table.isSheet) return cells;
  const isFocused = async (cell: Address) => hasState((await visit.ask(cell, GetState)) ?? [], 'focused');
  const isUsed = async (cell: Address) => (await visit.ask(cell, GetText, 0, -1)) || (withFocused && isFocused(cell));
  const used = await Promise.all(cells.map(isUsed));
  return cells.filter((_, index) => used[index]);
}

const clipped = ({ first, last }: CellRange, { rows, columns }: Table): CellRange => ({
  first,
  last: { row: Math.min(last.row, rows - 1), column: Math.min(last.column, columns - 1) },
});

const fromTop = (rows: number, columns: number): CellRange => ({
  first: { row: 0, column: 0 },
  last: { row: rows - 1, column: columns - 1 },
});

async function usedPart(visit: Visit, sheet: Table): Promise<{ addresses: Address[]; range: CellRange }> {
  const addresses: Address[] = [];
  for (let rows = BLOCK.rows; ; rows += BLOCK.rows) {
    const range = fromTop(rows, BLOCK.columns);
    const block = await cellsOf(visit, sheet, { ...range, first: { row: rows - BLOCK.rows, column: 0 } });
    addresses.push(...block);
    if (block.length === 0 || cellCount(fromTop(rows + BLOCK.rows, BLOCK.columns)) > MAX_CELLS) {
      return { addresses, range };
    }
  }
}

/** The cells in `wanted`, or without it as many rows from the top as one reading takes. */
export async function readCells(visit: Visit, table: Table, wanted: CellRange | undefined) {
  if (table.isSheet && !wanted) return usedPart(visit, table);
  const range = clipped(wanted ?? fromTop(Math.floor(MAX_CELLS / table.columns), table.columns), table);
  return { addresses: await cellsOf(visit, table, range), range };
}

/** By the names of the cells in two corners: a cell's index is too large for the protocol far down a sheet. */
async function rangeInView(visit: Visit, sheet: Address): Promise<CellRange | undefined> {
  const box = await extentsOf(visit, sheet, CORNER);
  if (!box) return undefined;
  async function placeAt(x: number, y: number) {
    const cell = await visit.ask(sheet, GetAccessibleAtPoint, x, y, coordinatesOf(visit));
    return cell && isObject(cell) ? parseCell((await visit.name(addressOf(cell))).split(' ')[0] ?? '') : undefined;
  }
  const [first, last] = await Promise.all([
    placeAt(box.x + EDGE_PIXELS, box.y + EDGE_PIXELS),
    placeAt(box.x + box.width - EDGE_PIXELS, box.y + box.height - EDGE_PIXELS),
  ]);
  return first && last && cellCount({ first, last }) <= MAX_CELLS ? { first, last } : undefined;
}

/** The used cells that are in view, and those in `also` wherever they are. */
export async function sheetInView(visit: Visit, sheet: Table, also: readonly Cell[] = []) {
  const range = (await rangeInView(visit, sheet.address)) ?? fromTop(BLOCK.rows, BLOCK.columns);
  const inSheet = also.filter(({ row, column }) => row < sheet.rows && column < sheet.columns);
  const lists = await Promise.all([cellsOf(visit, sheet, range, true), cellsAt(visit, sheet, inSheet)]);
  return { addresses: lists.flat(), range };
}
