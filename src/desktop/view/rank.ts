import type { Widget } from '../atspi/types.ts';
import { isField } from './fields.ts';
import { isOffscreen, type Node } from './nodes.ts';
import { behindDialogs } from './omissions.ts';
import { hasRole, isClickable, isCommonRole, isRoleWord } from './roles.ts';

const SMALL_WORDS = new Set(['the', 'a', 'an', 'named', 'called', 'labelled', 'labeled', 'for', 'with']);
const CONTAINING = new Set(['containing', 'contains']);

/** Applications differ in which of these they use. */
const SYNONYMS = [
  ['url', 'address', 'location'],
  ['search', 'find'],
  ['settings', 'preferences', 'options'],
  ['filename', 'name'],
];

export interface Match {
  readonly node: Node;
  readonly score: number;
  /** It has every word, and the role if one was asked for. */
  readonly complete: boolean;
}

/** A symbol that stands alone, as on a calculator's key, is a word too. */
export const wordsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .split(/\s+/)
    .flatMap((part) => part.match(/[\p{L}\p{M}\p{N}]+/gu) ?? (part.replace(/^["'](.+)["']$/, '$1') || []));

/** A field may be named only by an identifier, such as EditorSearchEntry. */
const partsOfIdentifier = (name: string): string[] =>
  /^[A-Za-z]+$/.test(name) ? wordsOf(name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ')) : [];

/** Whether the query asks what an element holds, which a closed menu keeps hidden. */
export const looksInside = (query: string): boolean => wordsOf(query).some((word) => CONTAINING.has(word));

function parse(query: string) {
  const all = wordsOf(query);
  const words = all.filter((word) => !CONTAINING.has(word) && (all.length <= 2 || !SMALL_WORDS.has(word)));
  // The role ends the phrase ("save button") or starts it ("button Save", "menu containing File").
  const places = [[-3], [0, 3], [-2], [0, 2], [-1], [0, 1]] as const;
  const [start, end] = places.find(([from, to]) => isRoleWord(words.slice(from, to).join(' '))) ?? [0, 0];
  const role = words.slice(start, end).join(' ');
  return { phrase: all.join(' '), role, words: start < 0 ? words.slice(0, start) : words.slice(end) };
}

/** How many levels down the nearest widget with all these words is. */
function distanceTo(words: readonly string[], { children }: Widget): number {
  let nearest = Infinity;
  for (const child of children) {
    const own = wordsOf(child.name);
    if (words.every((word) => own.includes(word))) return 1;
    nearest = Math.min(nearest, 1 + distanceTo(words, child));
  }
  return nearest;
}

function wordScore(word: string, name: readonly string[], text: readonly string[]): number {
  if (name.includes(word)) return 1;
  if (SYNONYMS.some((set) => set.includes(word) && set.some((same) => name.includes(same)))) return 0.7;
  if (text.includes(word)) return 0.6;
  // Scripts without spaces have no word starts to go by.
  const isPart = (own: string) =>
    /^[a-z\d]/.test(word) ? word.length > 2 && own.startsWith(word) : own.includes(word);
  return name.some(isPart) ? 0.5 : 0;
}

/** A field may be named together with its group, as in "arrival month". */
function groupWordsOf({ widget, parent }: Node): string[] {
  const group = parent?.shown;
  return group && isField(widget) && /^(date editor|panel|grouping)$/.test(group.role) ? wordsOf(group.name) : [];
}

/** The nodes that plain words may mean, best first. */
export function rank(nodes: readonly Node[], query: string): Match[] {
  const { phrase, role, words } = parse(query);
  const inside = looksInside(query);
  if (!phrase) return [];
  const blocked = behindDialogs(nodes);

  function match(node: Node): Match | [] {
    const { widget } = node;
    const name = wordsOf(widget.name || (widget.placeholder ?? ''));
    const isOperable = (isClickable(widget) && widget.role !== 'label') || widget.states.includes('editable');
    const reach = (blocked.has(node) ? 0 : 10) + (isOffscreen(widget) ? 0 : 2);
    const bonus = (isOperable ? 5 : 0) + reach + (node.depth > 1 ? 1 : 0);
    if (name.join(' ') === phrase) return { node, score: 150 + bonus, complete: true };
    const fitsRole = role !== '' && hasRole(widget, role);
    const text = [...wordsOf(widget.text ?? ''), ...partsOfIdentifier(widget.name)];
    const own = words.map((word) => wordScore(word, name, text));
    const group = own.some(Boolean) ? groupWordsOf(node) : [];
    const scores = words.map((word, index) => own[index] || (group.includes(word) ? 0.4 : 0));
    // A word for a role may be meant as a part of the name, as in "insert page".
    const written = isCommonRole(role) ? name : [...name, ...text];
    const namesRole = role !== '' && role.split(' ').every((word) => written.includes(word));
    if (words.length > 0 ? scores.some(Boolean) : fitsRole || namesRole) {
      const share = scores.reduce((sum, score) => sum + score, 0) / (words.length || 1);
      const exact = words.length > 0 && name.join(' ') === words.join(' ');
      const isQuoted = words.length > 1 && !exact && text.join(' ').includes(phrase);
      const score = 60 * share + (exact ? 30 : 0) + (isQuoted ? 10 : 0) + (fitsRole ? 45 : 0) + bonus;
      return { node, score, complete: scores.every(Boolean) && (fitsRole || namesRole || !role) };
    }
    const distance = inside && words.length > 0 && (fitsRole || !role) ? distanceTo(words, widget) : Infinity;
    return distance < Infinity ? { node, score: 100 + reach - distance, complete: true } : [];
  }

  return nodes.flatMap(match).sort((a, b) => Number(b.complete) - Number(a.complete) || b.score - a.score);
}
