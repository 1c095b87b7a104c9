import { UserError } from '../../support/errors.ts';
import { parseCell } from '../atspi/cells.ts';
import type { Widget } from '../atspi/types.ts';
import type { Criteria, Element, Scope } from '../types.ts';
import { describeCriteria, fitting, nearMisses } from './criteria.ts';
import { joinLines, listOf, quote } from './format.ts';
import { isOffscreen, type Node } from './nodes.ts';
import { unsearched } from './omissions.ts';
import { looksInside, rank, wordsOf } from './rank.ts';
import type { Reader } from './reader.ts';
import { FOR_SEARCH } from './survey.ts';

const MAX_LISTED = 10;

export function listNodes({ refs }: Reader, nodes: readonly Node[], limit = MAX_LISTED): string {
  return listOf(nodes, limit, (node) => {
    const place = node.depth > 1 && node.window ? ` in ${quote(node.window.title)}` : '';
    return refs.line(node) + place;
  });
}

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
  const inView = found.filter(({ widget }) => !isOffscreen(widget));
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
  const limits = { ...searchLimits(words), includeHidden: looksInside(words) };
  const { nodes, gaps, notes } = await reader.surveyWhenReady(scope, signal, limits);
  return { matches: rank(nodes, words), remarks: [...gaps, ...notes, ...unsearched(nodes, reader.refs)] };
}

export async function meant(
  reader: Reader,
  scope: Scope,
  words: string,
  signal: AbortSignal,
  isPreferred: (widget: Widget) => boolean = () => true,
): Promise<Element> {
  const { matches: all, remarks } = await ranked(reader, scope, words, signal);
  const preferred = all.filter(({ node, complete }) => complete && isPreferred(node.widget));
  const matches = preferred.length > 0 ? preferred : all;
  const best = matches.filter(({ complete, score }) => complete && score === matches[0]?.score);
  const nodeOf = ({ node }: { node: Node }) => node;
  return theOne(reader, best.map(nodeOf), quote(words), matches.map(nodeOf), remarks);
}

export async function find(reader: Reader, scope: Scope, words: string, limit: number, signal: AbortSignal) {
  const { matches, remarks } = await ranked(reader, scope, words, signal);
  const nodes = matches.map(({ node }) => node);
  return joinLines(
    nodes.length === 0 && `No element fits ${quote(words)}. Try other words, or desktop_snapshot.`,
    matches[0]?.complete === false && `No element fits all of ${quote(words)}. The closest:`,
    listNodes(reader, nodes, limit),
    ...remarks,
  );
}
