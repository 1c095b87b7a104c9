// Cells by their place, as a spreadsheet names it: B3 is column 1 and row 2, counted from 0.

export interface Cell {
  readonly row: number;
  readonly column: number;
}

/** Both corners are inside it. */
export interface CellRange {
  readonly first: Cell;
  readonly last: Cell;
}

export const MAX_CELLS = 10_000;
const LETTERS = 26;
const CODE_OF_A = 65;

export function parseCell(name: string): Cell | undefined {
  const [, letters, digits] = /^([A-Z]{1,3})([1-9]\d{0,7})$/.exec(name.trim().toUpperCase()) ?? [];
  if (!letters) return undefined;
  const number = [...letters].reduce((sum, letter) => sum * LETTERS + letter.charCodeAt(0) - CODE_OF_A + 1, 0);
  return { row: Number(digits) - 1, column: number - 1 };
}

/** Such as "A1:C4" or "B2", with the corners in any order. */
export function parseRange(text: string): CellRange | undefined {
  const corners = text.split(':').map(parseCell);
  const [a, b] = [corners[0], corners.at(-1)];
  if (!a || !b || corners.length > 2) return undefined;
  return {
    first: { row: Math.min(a.row, b.row), column: Math.min(a.column, b.column) },
    last: { row: Math.max(a.row, b.row), column: Math.max(a.column, b.column) },
  };
}

const columnName = (column: number): string =>
  column < 0 ? '' : columnName(Math.floor(column / LETTERS) - 1) + String.fromCharCode(CODE_OF_A + (column % LETTERS));

export const cellName = ({ row, column }: Cell): string => `${columnName(column)}${row + 1}`;

export const rangeName = ({ first, last }: CellRange): string => `${cellName(first)}:${cellName(last)}`;

export const cellCount = ({ first, last }: CellRange): number =>
  (last.row - first.row + 1) * (last.column - first.column + 1);

/** Row by row. */
export function cellsIn({ first, last }: CellRange): Cell[] {
  const cells: Cell[] = [];
  for (let row = first.row; row <= last.row; row++) {
    for (let column = first.column; column <= last.column; column++) cells.push({ row, column });
  }
  return cells;
}
