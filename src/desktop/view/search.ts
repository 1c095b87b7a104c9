import { UserError } from '../../support/errors.ts';
import { parseCell } from '../atspi/cells.ts';
import type { Criteria, Element, Scope } from '../types.ts';
import { describeCriteria, fitting, nearMisses } from './criteria.ts';
import { fieldBeside, fieldInside, isField } from './fields.ts';
import { joinLines, quote } from './format.ts';
import { listNodes } from './listing.ts';
import { isOffscreen, type Node } from './nodes.ts';
import { behindDialogs, isLongTable, unsearched } from './omissions.ts';
import { looksInside, type Match, rank, wordsOf } from './rank.ts';
import type { Reader } from './reader.ts';
import { FOR_SEARCH } from './survey.ts';

const ALL_ROWS = { allRows: true, deadlineMs: 10_000 };

/** A word such as B7 also names a cell of a sheet. */
export const searchLimits = (words: string) => ({
  ...FOR_SEARCH,
  cells: wordsOf(words).flatMap((word) => parseCell(word) ?? []),
});

function theOne(reader: Reader, found: readonly Node[], what: string, closest: readonly Node[], remarks: string[]) {
  const [node, other] = found;
  if (node && !other) return reader.refs.element(node);
  if (node) {
    throw new UserError(
      `Ambiguous: ${found.length} elements fit ${what}. Give the ref of one:\n${listNodes(reader, found)}`,
    );
  }
  const next = closest.length > 0 ? `The closest:\n${listNodes(reader, closest)}` : 'See desktop_snapshot.';
  throw new UserError(joinLines(`No element fits ${what}. ${next}`, ...remarks));
}

export async function only(reader: Reader, scope: Scope, criteria: Criteria, signal: AbortSignal): Promise<Element> {
  const { nodes, gaps, notes } = await reader.survey(scope, signal, searchLimits(criteria.name ?? ''));
  if (gaps.length > 0) {
    throw new UserError(joinLines('A partial tree may hide a match. Search one window, or use a ref.', ...gaps));
  }
  const found = await fitting(nodes, criteria, (await reader.connect(signal)).accessibility, signal);
  const blocked = behindDialogs(nodes);
  const inView = found.filter((node) => !isOffscreen(node.widget) && !blocked.has(node));
  const remarks = [...notes, ...unsearched(nodes, reader.refs)];
  return theOne(
    reader,
    inView.length > 0 ? inView : found,
    describeCriteria(criteria),
    nearMisses(nodes, criteria),
    remarks,
  );
}

async function ranked(reader: Reader, scope: Scope, words: string, signal: AbortSignal) {
  if (!words.trim()) throw new UserError('The query is empty. Describe the element, as in "save button".');
  async function search(allRows: boolean) {
    const limits = { ...searchLimits(words), includeHidden: looksInside(words), ...(allRows && ALL_ROWS) };
    const { nodes, gaps, notes } = await reader.surveyWhenReady(scope, signal, limits);
    return { nodes, matches: rank(nodes, words), remarks: [...gaps, ...notes, ...unsearched(nodes, reader.refs)] };
  }
  // The rows of a long table are slow to read, so they are searched only when nothing else fits.
  const found = await search(false);
  return !found.matches[0]?.complete && found.nodes.some(isLongTable) ? search(true) : found;
}

const nodeOf = ({ node }: Match): Node => node;

/** The matches that have every word and share the top score. */
function bestOf(matches: readonly Match[]): Node[] {
  return matches.filter(({ complete, score }) => complete && score === matches[0]?.score).map(nodeOf);
}

export async function meant(reader: Reader, scope: Scope, words: string, signal: AbortSignal): Promise<Element> {
  const { matches, remarks } = await ranked(reader, scope, words, signal);
  return theOne(reader, bestOf(matches), quote(words), matches.map(nodeOf), remarks);
}

/** As `meant`, but a field wins over anything else that fits, and a label stands for its field. */
export async function fieldMeant(reader: Reader, scope: Scope, words: string, signal: AbortSignal): Promise<Element> {
  const { nodes, matches, remarks } = await ranked(reader, scope, words, signal);
  const fields = bestOf(matches.filter(({ node }) => isField(node.widget)));
  const isExact = ({ widget }: Node) => wordsOf(widget.name).join(' ') === wordsOf(words).join(' ');
  const closest = bestOf(matches);
  const fieldOf = (node: Node) => fieldBeside(node, nodes) ?? fieldInside(node, nodes);
  // A label with just these words says more than a field that has them among others, or a button of the same name.
  const labels = bestOf(matches.filter(({ node }) => isExact(node) && fieldOf(node)));
  const labelled = fields.some(isExact) ? [] : labels.flatMap((node) => fieldOf(node) ?? []);
  const others = fields.length > 0 ? fields : closest.map((node) => fieldOf(node) ?? node);
  const best = labelled.length > 0 ? labelled : others;
  return theOne(reader, best, quote(words), matches.map(nodeOf), remarks);
}

export async function find(reader: Reader, scope: Scope, words: string, limit: number, signal: AbortSignal) {
  const { matches, remarks } = await ranked(reader, scope, words, signal);
  const nodes = matches.map(({ node }) => node);
  return joinLines(
    nodes.length === 0 && `No element fits ${quote(words)}. Try other words, or desktop_snapshot.`,
    matches[0]?.complete === false && `No element fits all of ${quote(words)}. The closest:`,
    listNodes(reader, nodes, limit, words),
    ...remarks,
  );
}
