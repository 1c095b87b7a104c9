import type { Accessibility, Widget } from '../atspi/types.ts';
import type { Criteria } from '../types.ts';
import { quote } from './format.ts';
import type { Node } from './nodes.ts';
import { hasRole, isOn } from './roles.ts';
import { fold } from './windows.ts';

/** A tree holds only the start of a text, so one this long may go on. */
const MAYBE_CUT = 60;

export function describeCriteria({ name, role, text, contains, checked }: Criteria): string {
  const parts = Object.entries({ name, role, text, contains }).flatMap(([key, value]) =>
    value === undefined ? [] : `${key} ${quote(value)}`,
  );
  return [...parts, ...(checked === undefined ? [] : [`checked ${checked}`])].join(', ') || 'any name';
}

/** Line breaks and runs of spaces count as one space. */
const flat = (text: string): string => text.replace(/\s+/g, ' ');

/** The name or text that holds `part`, and where. */
export function placeOfPart({ name, text = '' }: Widget, part: string) {
  const places = [text, name]
    .map(flat)
    .map((whole) => ({ whole, index: whole.toLowerCase().indexOf(fold(flat(part))) }));
  return places.find(({ index }) => index >= 0);
}

function fits(widget: Widget, { name, role, contains, checked }: Criteria): boolean {
  return (
    (name === undefined || fold(widget.name) === fold(name)) &&
    (role === undefined || hasRole(widget, fold(role))) &&
    (contains === undefined || placeOfPart(widget, contains) !== undefined) &&
    (checked === undefined || isOn(widget) === checked)
  );
}

export async function fitting(
  nodes: readonly Node[],
  criteria: Criteria,
  accessibility: Accessibility,
  signal: AbortSignal,
): Promise<Node[]> {
  const candidates = nodes.filter(({ widget }) => fits(widget, criteria));
  if (criteria.text === undefined) return candidates;
  const wanted = fold(criteria.text);

  async function hasText({ role, name, text, value, states, address }: Widget): Promise<boolean> {
    if (role === 'password text') return false;
    const start = text ?? value?.toString() ?? (states.includes('editable') ? '' : name);
    if (start.length < MAYBE_CUT) return fold(start) === wanted;
    if (!wanted.startsWith(fold(start.slice(0, MAYBE_CUT)))) return false;
    return fold((await accessibility.readText(address, signal)) ?? start) === wanted;
  }
  const verdicts = await Promise.all(candidates.map(({ widget }) => hasText(widget)));
  return candidates.filter((_, index) => verdicts[index]);
}

/** What comes closest, for a refusal to show. */
export function nearMisses(nodes: readonly Node[], { name, role }: Criteria): Node[] {
  const byName = name ? nodes.filter(({ widget }) => fold(widget.name).includes(fold(name))) : [];
  if (byName.length > 0) return byName;
  const byRole = role ? nodes.filter(({ widget }) => hasRole(widget, fold(role))) : [];
  return byRole.length > 0 ? byRole : nodes.filter(({ widget }) => widget.name || widget.text);
}
