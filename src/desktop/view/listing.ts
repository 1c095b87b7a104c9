// The lines of a search's results. Each says enough to tell its element from the others.
import type { Widget } from '../atspi/types.ts';
import { excerpt, listOf, nameWidget, quote } from './format.ts';
import { isInside, type Node } from './nodes.ts';
import { wordsOf } from './rank.ts';
import type { Reader } from './reader.ts';

const MAX_LISTED = 10;

const textsIn = ({ name, text = '', children }: Widget): string[] => [name, text.trim(), ...children.flatMap(textsIn)];

/** What holds this node and none of its namesakes: the nearest such widget with a name, or else a text beside it. */
function whereabouts(node: Node, namesakes: readonly Node[]): string {
  const isTelling = (text: string) => text !== '' && text !== node.widget.name && text !== node.widget.text;
  const holders: Widget[] = [];
  for (let above = node.parent; above && above.depth > 1; above = above.parent) {
    const holder = above;
    if (namesakes.some((other) => isInside(other, holder))) break;
    holders.push(holder.widget);
  }
  const named = holders.find(({ name }) => isTelling(name));
  if (named) return ` of ${nameWidget(named)}`;
  const beside = holders.flatMap(textsIn).find(isTelling);
  return beside ? ` beside ${quote(beside)}` : '';
}

/** Where a text has all of the words in a row, or else the longest of them. */
function indexOfWords(text: string, query: string): number {
  const words = wordsOf(query).sort((a, b) => b.length - a.length);
  const lower = text.toLowerCase();
  const places = [query.trim().toLowerCase(), ...words].map((wanted) => lower.indexOf(wanted));
  return places.find((index) => index >= 0) ?? 0;
}

/** With `query`, a long text is quoted where it has those words. */
export function listNodes({ refs }: Reader, nodes: readonly Node[], limit = MAX_LISTED, query = ''): string {
  const atMatch = (text: string) => excerpt(text, indexOfWords(text, query));
  const listed = nodes.slice(0, limit);
  return listOf(nodes, limit, (node) => {
    const { widget, depth, window } = node;
    const namesakes = listed.filter(
      (other) => other !== node && other.widget.name === widget.name && other.widget.role === widget.role,
    );
    const holder = namesakes.length > 0 && (widget.name || !widget.text) ? whereabouts(node, namesakes) : '';
    const quoted = query
      ? { ...widget, name: atMatch(widget.name), text: widget.text && atMatch(widget.text) }
      : widget;
    const place = depth > 1 && window ? ` in ${quote(window.title)}` : '';
    return refs.line({ ...node, widget: quoted }) + holder + place;
  });
}
