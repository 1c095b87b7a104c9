// What a widget is called: its own name, its label's, its tooltip, or the hint that an empty field shows.
import type { Facts } from './facts.ts';
import { RELATION, related } from './flow.ts';
import { GetAttributes } from './protocol.ts';
import { hasState } from './states.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

/** GTK 4 names a nameless widget after its class. */
const GTK_CLASS = /^(Gtk|Adw)[A-Z]\w+$/;
/** An application's own class, such as EditorPage. It says something of a field, but nothing of a container. */
const OWN_CLASS = /^([A-Z][a-z]+){2,}$/;
const CONTAINERS = new Set(['filler', 'tool bar', 'table row', 'table cell']);
const LAYOUT = new Set(['filler', 'viewport', 'separator', 'scroll bar', 'application']);

/** GTK 4 may give a button's label twice, first with the mark of its shortcut: "_Save Save". */
function withoutRepeat(name: string): string {
  const plain = name.replace('_', '');
  const half = plain.slice(0, plain.length >> 1);
  return name.includes('_') && plain === `${half} ${half}` ? half : name;
}

function gtk4Name(name: string, role: string): string {
  const isClass = GTK_CLASS.test(name) || (CONTAINERS.has(role) && OWN_CLASS.test(name));
  return isClass ? '' : withoutRepeat(name);
}

/** Qt gives a tooltip as it was written, which may be HTML. */
async function tooltipOf(visit: Visit, address: Address): Promise<string> {
  const tooltip = await visit.property(address, 'Accessible', 'Description');
  if (typeof tooltip !== 'string') return '';
  return visit.toolkit === 'qt' && tooltip.startsWith('<') ? tooltip.replace(/<[^<>]*>/g, '').trim() : tooltip;
}

export async function nameOf(visit: Visit, { address, role, name }: Facts): Promise<string> {
  const cleaned = (given: string) => (visit.toolkit === 'gtk4' && role !== 'label' ? gtk4Name(given, role) : given);
  const own = cleaned(name);
  if (own || LAYOUT.has(role)) return own;
  const label = await related(visit, address, RELATION.labelledBy);
  const labelled = label ? cleaned(await visit.name(label)) : '';
  // A button that shows only an icon is described by its tooltip. To Qt, one that stays down is a check box.
  const mayBeIcon = /^(push|toggle) button$/.test(role) || (visit.toolkit === 'qt' && role === 'check box');
  return labelled || (mayBeIcon ? tooltipOf(visit, address) : '');
}

/** Asked only of a field that has no name. */
export async function placeholderOf(visit: Visit, { address, stateWords }: Facts): Promise<string | undefined> {
  if (!hasState(stateWords, 'editable') || hasState(stateWords, 'multiline')) return undefined;
  const attributes = Object.fromEntries((await visit.ask(address, GetAttributes)) ?? []);
  return attributes['placeholder-text'] || attributes.placeholder || undefined;
}
