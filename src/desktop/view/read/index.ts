import { UserError } from '../../../support/errors.ts';
import { withControlsShown } from '../../../support/quoting.ts';
import { type CellRange, cellCount, MAX_CELLS, parseRange } from '../../atspi/cells.ts';
import { MAX_TEXT } from '../../atspi/text.ts';
import type { TreeLimits, Widget } from '../../atspi/types.ts';
import type { Scope } from '../../types.ts';
import { joinLines, nameWidget, quote } from '../format.ts';
import type { Node } from '../nodes.ts';
import { opaqueNotes, unmadeRowNotes } from '../omissions.ts';
import type { Reader } from '../reader.ts';
import { FOR_LINES } from '../survey.ts';
import { contentsIn, theTable } from './choose.ts';
import { pageAt, pagesOf } from './pages.ts';
import { describeGrid, proseOf } from './prose.ts';

const AS_DOCUMENT: TreeLimits = {
  ...{ maxDepth: 100, maxNodes: 50_000, deadlineMs: 20_000 },
  ...{ asDocument: true, wholeText: true, includeOffscreen: true, skipLeafExtents: true },
};
/** Room in each page for the line that numbers it. */
const HEADING_BYTES = 100;
const MIN_TEXT_BYTES = 256;

export interface ReadOptions {
  readonly page: number;
  readonly pageBytes: number;
  readonly range?: string;
}

interface Part {
  readonly label: string;
  readonly text: string;
  readonly notes: readonly string[];
}

function checkedRange(text: string): CellRange {
  const range = parseRange(text);
  if (!range) throw new UserError(`${quote(text)} is no range. Give one such as A1:C20, or one cell.`);
  if (cellCount(range) <= MAX_CELLS) return range;
  throw new UserError(
    `${text} has ${cellCount(range)} cells, and one call reads at most ${MAX_CELLS}. Read it in parts.`,
  );
}

async function readPart(reader: Reader, node: Node, range: CellRange | undefined, signal: AbortSignal): Promise<Part> {
  const { accessibility } = await reader.connect(signal);
  const { address, role } = node.widget;
  const label = `${reader.refs.of(node)} ${nameWidget(node.widget)}`;
  if (role === 'password text') throw new UserError(`${label} is a password field, which is never read.`);
  if (role === 'terminal') {
    const { text, isWhole } = await accessibility.readScrollback(address, signal);
    return { label, text: text.trimEnd(), notes: isWhole ? [] : ['Earlier lines than these could not be read.'] };
  }
  const { root, cut } = await accessibility.tree(address, { ...AS_DOCUMENT, range }, signal);
  if (!root) throw new UserError(`${label} is gone, or its application does not answer. Look again.`);
  if (range && !root.grid) throw new UserError(`${label} cannot be read by range. Read it without one.`);
  if (range && root.grid && (range.first.row >= root.grid.rows || range.first.column >= root.grid.columns)) {
    throw new UserError(
      `That range is outside ${label}, which has ${root.grid.rows} rows and ${root.grid.columns} columns.`,
    );
  }
  const notes = tableNotes(root, range);
  if (hasCutText(root)) notes.push(`Partial: only the first ${MAX_TEXT} characters of a text were read.`);
  if (cut)
    notes.push(`Partial: it is too ${cut === 'time' ? 'slow' : 'large'} to read at once. Give the ref of a part.`);
  return { label, text: proseOf(root), notes };
}

const hasCutText = ({ text = '', children }: Widget): boolean => text.length >= MAX_TEXT || children.some(hasCutText);

function tableNotes(widget: Widget, range: CellRange | undefined): string[] {
  const { grid, children } = widget;
  if (!grid) return children.flatMap((child) => tableNotes(child, range));
  const hasMore = grid.range.last.row < grid.rows - 1 || grid.range.last.column < grid.columns - 1;
  if (!range && !hasMore) return [];
  return [`Read ${describeGrid(grid)}, a row to a line with tabs between.${range ? '' : ' For others, give range.'}`];
}

/** The text of a scope. What sysgate says comes first and ends at a blank line, so that the text cannot forge it. */
export async function read(reader: Reader, scope: Scope, how: ReadOptions, signal: AbortSignal): Promise<string> {
  const range = how.range ? checkedRange(how.range) : undefined;
  const survey = await reader.surveyWhenReady(scope, signal, { ...FOR_LINES, includeOffscreen: Boolean(range) });
  const remarks = [...survey.gaps, ...survey.notes];
  const nodes = range ? [theTable(reader, survey.nodes)] : contentsIn(survey.nodes, Boolean(scope.ref));
  if (nodes.length === 0) throw new UserError(joinLines('There is nothing to read.', ...remarks));
  const parts = await Promise.all(nodes.map((node) => readPart(reader, node, range, signal)));
  const isWindow = nodes.some(({ depth }) => depth === 1);
  const heading = joinLines(
    `Text of ${parts.map(({ label }) => label).join(', ')}.`,
    ...parts.flatMap(({ notes }) => notes),
    ...remarks,
    ...unmadeRowNotes(survey.nodes, reader.refs),
    ...(isWindow ? opaqueNotes(survey.nodes, reader.refs) : []),
  );
  const texts = parts.map(({ label, text }) => (parts.length > 1 ? `# ${label}\n${text}` : text));
  const fromEnd = nodes.every(({ widget }) => widget.role === 'terminal');
  const room = Math.max(MIN_TEXT_BYTES, how.pageBytes - Buffer.byteLength(heading) - HEADING_BYTES);
  const pages = pagesOf(withControlsShown(texts.join('\n\n')), room, fromEnd);
  const text = pageAt(pages, how.page);
  const next = how.page < pages.length ? ` Page ${how.page + 1} has ${fromEnd ? 'earlier lines' : 'more'}.` : '';
  const numbering = pages.length > 1 && `Page ${how.page} of ${pages.length}.${next}`;
  return `${joinLines(heading, numbering, !text && 'It holds no text.')}\n\n${text}`;
}
