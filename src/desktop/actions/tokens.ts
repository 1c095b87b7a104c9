// A field for addresses or tags takes each finished entry out of its text, and shows it beside itself as a token.
import type { TreeLimits, Widget } from '../atspi/types.ts';
import type { Element } from '../types.ts';
import type { Turn } from './turn.ts';

const NEARBY: TreeLimits = { maxDepth: 5, maxNodes: 300, deadlineMs: 3000, includeOffscreen: true };
/** A token may be in the field's own container, or in the one around that. */
const LEVELS_UP = 2;
/** Without the cross that removes it. */
const withoutCross = (text: string): string => text.replace(/[\s\u00d7\u2715\u2716]+$/u, '').trim();

function textsIn({ name, text = '', states, children }: Widget): string[] {
  if (states.includes('editable')) return [];
  return [withoutCross(name), withoutCross(text), ...children.flatMap(textsIn)];
}

/** The tokens that, with what the field still holds, make up all of `typed`. Nothing if a part of it is nowhere. */
export async function tokensOf(field: Element, typed: string, held: string, turn: Turn): Promise<string[] | undefined> {
  const { accessibility, signal } = turn;
  const rest = held.trim();
  if (!typed.trimEnd().endsWith(rest)) return undefined;
  const around = (await accessibility.ancestors(field.widget.address, signal)).slice(0, LEVELS_UP).at(-1);
  const root = around && (await accessibility.tree(around, NEARBY, signal)).root;
  const shown = (root ? textsIn(root) : []).filter(Boolean).sort((a, b) => b.length - a.length);
  const withoutSeparators = (text: string) => text.replace(/^[\s,;]+/, '');
  const tokens: string[] = [];
  let left = withoutSeparators(typed.slice(0, typed.trimEnd().length - rest.length));
  while (left) {
    const isNext = (text: string) =>
      left.toLowerCase().startsWith(text.toLowerCase()) && /[\s,;]/.test(left[text.length] ?? ' ');
    const token = shown.find(isNext);
    if (!token) return undefined;
    tokens.push(token);
    left = withoutSeparators(left.slice(token.length));
  }
  return tokens.length > 0 ? tokens : undefined;
}
