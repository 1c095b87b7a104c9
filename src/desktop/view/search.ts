import { UserError } from '../../support/errors.ts';
import type { Criteria, Element, Scope } from '../types.ts';
import { describeCriteria, fitting, nearMisses } from './criteria.ts';
import { joinLines, listOf, quote } from './format.ts';
import type { Node } from './nodes.ts';
import { looksInside, rank } from './rank.ts';
import type { Reader } from './reader.ts';

const MAX_LISTED = 10;

export function listNodes({ refs }: Reader, nodes: readonly Node[], limit = MAX_LISTED): string {
  return listOf(nodes, limit, (node) => {
    const place = node.depth > 1 && node.window ? ` in ${quote(node.window.title)}` : '';
    return refs.line(node) + place;
  });
}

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
  const { nodes, gaps, notes } = await reader.survey(scope, signal);
  if (gaps.length > 0) {
    throw new UserError(joinLines('A partial tree may hide a match. Search one window, or use a ref.', ...gaps));
  }
  const found = await fitting(nodes, criteria, (await reader.connect(signal)).accessibility, signal);
  return theOne(reader, found, describeCriteria(criteria), nearMisses(nodes, criteria), notes);
}

async function ranked(reader: Reader, scope: Scope, words: string, signal: AbortSignal) {
  if (!words.trim()) throw new UserError('The query is empty. Describe the element, as in "save button".');
  const { nodes, gaps, notes } = await reader.survey(scope, signal, { includeHidden: looksInside(words) });
  return { matches: rank(nodes, words), remarks: [...gaps, ...notes] };
}

export async function meant(reader: Reader, scope: Scope, words: string, signal: AbortSignal): Promise<Element> {
  const { matches, remarks } = await ranked(reader, scope, words, signal);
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
