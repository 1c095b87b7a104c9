// Which elements of a scope a reading is about.
import { UserError } from '../../../support/errors.ts';
import { listNodes } from '../listing.ts';
import { isInside, type Node } from '../nodes.ts';
import type { Reader } from '../reader.ts';
import { isDialog } from '../windows.ts';

const isContent = ({ widget: { role, states } }: Node): boolean =>
  role.startsWith('document') || role === 'terminal' || (role === 'text' && states.includes('multiline'));

/** Of each window, its pages, documents, editors and terminals. A dialog, or a window with none, is read whole. */
export function contentsIn(nodes: readonly Node[], isRef: boolean): Node[] {
  const [first] = nodes;
  if (isRef && first && first.depth > 1) return [first];
  const contents = nodes.filter((node) => node.depth > 1 && isContent(node));
  const outermost = contents.filter((node) => !contents.some((outer) => isInside(node, outer)));
  const tops = nodes.filter(({ depth }) => depth === 1);
  // A browser also lists frames that are on no screen.
  const placed = tops.filter(({ window }) => window);
  return (placed.length > 0 ? placed : tops).flatMap((top) => {
    const own = isDialog(top.widget) ? [] : outermost.filter((node) => isInside(node, top));
    return own.length > 0 ? own : [top];
  });
}

/** The table that a range is counted in. */
export function theTable(reader: Reader, nodes: readonly Node[]): Node {
  const tables = nodes.filter(({ widget }) => widget.role === 'table' || widget.role === 'tree table');
  const sheets = tables.filter(({ widget }) => widget.grid?.isSheet);
  const [table, other] = sheets.length > 0 ? sheets : tables;
  if (!table) throw new UserError('There is no table or sheet there. Read it without range.');
  if (!other || table === nodes[0]) return table;
  throw new UserError(`There are ${tables.length} tables. Give the ref of one:\n${listNodes(reader, tables)}`);
}
