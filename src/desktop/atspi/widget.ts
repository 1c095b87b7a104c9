import { chosenOption } from './choices.ts';
import { type Facts, supports } from './facts.ts';
import { extentsOf } from './geometry.ts';
import { isDatePart } from './hypertext.ts';
import { nameOf, placeholderOf } from './names.ts';
import { GetActionName, GetActions, keyOf } from './protocol.ts';
import { PASSWORD } from './roles.ts';
import type { Setting } from './setting.ts';
import { hasState, isOffscreen, statesOf } from './states.ts';
import { MASKED, MAX_TEXT, textOf } from './text.ts';
import type { Grid, State, Widget } from './types.ts';
import type { Visit } from './visit.ts';

const TEXT_START = 500;
const MAX_REMEMBERED_ACTIONS = 2000;
const CANVASES = new Set(['panel', 'drawing area', 'canvas']);

export type Branch = Widget & {
  readonly children: Widget[];
  hasOffscreen?: boolean;
  hasUnmadeRows?: boolean;
  grid?: Grid;
};

/** GetActions gives translated names. The real ones take a call each, so they are remembered. */
async function actionsOf(visit: Visit, { address, role }: Facts): Promise<string[]> {
  const known = visit.peer.actionNames;
  if (known.size > MAX_REMEMBERED_ACTIONS) known.clear();
  const names: string[] = [];
  for (const [index, [translated]] of ((await visit.ask(address, GetActions)) ?? []).entries()) {
    const key = `${role}:${translated}`;
    const name = known.get(key) ?? (await visit.ask(address, GetActionName, index));
    if (name && translated) known.set(key, name);
    names.push(name ?? translated);
  }
  return names;
}

function statesIn({ inDisabled, inScroller }: Setting, facts: Facts, { toolkit }: Visit): State[] {
  const { stateWords, role } = facts;
  const states = statesOf(stateWords, role, toolkit);
  if (toolkit === 'gtk4' && inDisabled && !states.includes('disabled')) states.push('disabled');
  if (inScroller && isOffscreen(stateWords, role, toolkit)) states[states.indexOf('hidden')] = 'offscreen';
  const isBare = facts.childCount === 0 && !supports(facts, 'Text');
  if (isBare && CANVASES.has(role) && states.includes('focusable')) states.push('opaque');
  return states;
}

/** GTK 4 renames a label whenever its text changes. So while the name is the text last read, that saves two calls. */
async function gtk4LabelText(visit: Visit, facts: Facts, limit: number) {
  const kind = visit.peer.kinds.get(keyOf(facts.address));
  if (kind?.text === facts.name && facts.name.length <= limit) return facts.name;
  const text = await textOf(visit, facts, limit);
  if (kind && text !== MASKED) kind.text = text;
  return text;
}

async function contentOf(visit: Visit, facts: Facts, limit: number) {
  if (visit.toolkit === 'gtk4' && facts.role === 'label') return gtk4LabelText(visit, facts, limit);
  const isDropDown = facts.role === 'combo box' && !hasState(facts.stateWords, 'editable');
  return (isDropDown && (await chosenOption(visit, facts.address))) || textOf(visit, facts, limit);
}

/** A browser may leave the value of a date's part at 0. Its text then has the number, or a hint such as "mm". */
const numberIn = (text: string): number | undefined => (/^\d+$/.test(text) ? Number(text) : undefined);

/** Without its children, and without extents if the setting has no origin. */
export async function describe(visit: Visit, facts: Facts, setting: Setting, wholeText = false): Promise<Branch> {
  const { origin, inPassword } = setting;
  const { address, role } = facts;
  const isSecret = inPassword || role === PASSWORD;
  const isGtk4 = visit.toolkit === 'gtk4';
  // Every GTK 4 label lists the actions of its context menu.
  const hasActions = supports(facts, 'Action') && !(isGtk4 && role === 'label');
  const [givenName, actions, text, givenValue, extents] = await Promise.all([
    nameOf(visit, facts),
    hasActions ? actionsOf(visit, facts) : [],
    isSecret ? undefined : contentOf(visit, facts, wholeText ? MAX_TEXT : TEXT_START),
    !isSecret && supports(facts, 'Value') ? visit.number(address, 'Value', 'CurrentValue') : undefined,
    origin && supports(facts, 'Component') ? extentsOf(visit, address, origin) : undefined,
  ]);
  // GTK 4 names an empty label after its class.
  const name = isGtk4 && role === 'label' && text === '' && givenName === 'GtkLabel' ? '' : givenName;
  const placeholder = name ? undefined : await placeholderOf(visit, facts);
  const states = statesIn(setting, facts, visit);
  const { epoch } = visit.bus;
  if (text === MASKED) return { address, epoch, role: PASSWORD, name, states, actions, extents, children: [] };
  const value = isDatePart({ role, states }) && givenValue === 0 && text ? numberIn(text) : givenValue;
  return { address, epoch, role, name, placeholder, states, actions, text, value, extents, children: [] };
}
