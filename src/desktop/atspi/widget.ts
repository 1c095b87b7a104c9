import type { Point } from '../screen.ts';
import { type Facts, supports } from './facts.ts';
import { extentsOf } from './geometry.ts';
import { addressOf, GetActionName, GetActions, GetRelationSet, isObject } from './protocol.ts';
import { PASSWORD } from './roles.ts';
import { statesOf } from './states.ts';
import { MASKED, textOf } from './text.ts';
import type { Address, Widget } from './types.ts';
import type { Visit } from './visit.ts';

const TEXT_START = 500;
const MAX_REMEMBERED_ACTIONS = 2000;
const LABELLED_BY = 2;
/** GTK 4 names a nameless widget after its class. */
const CLASS_NAME = /^(Gtk|Adw)[A-Z]\w+$/;
const LAYOUT = new Set(['filler', 'viewport', 'separator', 'scroll bar', 'application']);

/** What a widget takes from those above it. */
export interface Setting {
  /** Absent above the top-level windows. */
  readonly origin?: Point;
  readonly inPassword: boolean;
  /** GTK 4 marks only the outermost widget as disabled. */
  readonly inDisabled: boolean;
}

export type Branch = Widget & { readonly children: Widget[] };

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

async function labelOf(visit: Visit, address: Address): Promise<string> {
  const relations = (await visit.ask(address, GetRelationSet)) ?? [];
  const label = relations.find(([kind]) => kind === LABELLED_BY)?.[1].find(isObject);
  return label ? visit.name(addressOf(label)) : '';
}

/** Without its children, and without extents if the setting has no origin. */
export async function describe(visit: Visit, facts: Facts, setting: Setting): Promise<Branch> {
  const { origin, inPassword, inDisabled } = setting;
  const { address, role } = facts;
  const isSecret = inPassword || role === PASSWORD;
  const isGtk4 = visit.toolkit === 'gtk4';
  const ownName = isGtk4 && role !== 'label' && CLASS_NAME.test(facts.name) ? '' : facts.name;
  // Every GTK 4 label lists the actions of its context menu.
  const hasActions = supports(facts, 'Action') && !(isGtk4 && role === 'label');
  const [name, actions, text, value, extents] = await Promise.all([
    ownName || LAYOUT.has(role) ? ownName : labelOf(visit, address),
    hasActions ? actionsOf(visit, facts) : [],
    isSecret ? undefined : textOf(visit, facts, TEXT_START),
    !isSecret && supports(facts, 'Value') ? visit.number(address, 'Value', 'CurrentValue') : undefined,
    origin && supports(facts, 'Component') ? extentsOf(visit, address, origin) : undefined,
  ]);
  const states = statesOf(facts.stateWords, role, visit.toolkit);
  if (isGtk4 && inDisabled && !states.includes('disabled')) states.push('disabled');
  const { epoch } = visit.bus;
  if (text === MASKED) return { address, epoch, role: PASSWORD, name, states, actions, extents, children: [] };
  return { address, epoch, role, name, states, actions, text, value, extents, children: [] };
}
