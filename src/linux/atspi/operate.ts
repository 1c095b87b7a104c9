import { Variant } from '@jellybrick/dbus-next';
import { askFacts, parentOf, supports } from './facts.ts';
import * as atspi from './protocol.ts';
import { hasState } from './states.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

const ANYWHERE = 6;

export async function doAction(visit: Visit, address: Address, name: string): Promise<boolean> {
  const actions = (await visit.ask(address, atspi.GetActions)) ?? [];
  const names = await Promise.all(actions.map((_, index) => visit.ask(address, atspi.GetActionName, index)));
  const index = names.indexOf(name);
  return index >= 0 && (await visit.ask(address, atspi.DoAction, index)) === true;
}

export const grabFocus = async (visit: Visit, address: Address): Promise<boolean> =>
  (await visit.ask(address, atspi.GrabFocus)) === true;

export const scrollIntoView = async (visit: Visit, address: Address): Promise<boolean> =>
  (await visit.ask(address, atspi.ScrollTo, ANYWHERE)) === true;

export async function select(visit: Visit, address: Address): Promise<boolean> {
  const isSelected = async () => hasState((await visit.ask(address, atspi.GetState)) ?? [], 'selected');
  if (await isSelected()) return true;
  const [parent, index = -1] = await Promise.all([
    parentOf(visit, address),
    visit.ask(address, atspi.GetIndexInParent),
  ]);
  const container = parent && index >= 0 ? await askFacts(visit, parent) : undefined;
  if (!container) return false;
  if (supports(container, 'Selection')) {
    // GTK 4 can answer false though it has selected the child.
    return (await visit.ask(container.address, atspi.SelectChild, index)) || isSelected();
  }
  // Qt 5 has no Selection, but its rows toggle.
  const isRow = visit.toolkit === 'qt' && hasState((await visit.ask(address, atspi.GetState)) ?? [], 'selectable');
  return isRow && (await doAction(visit, address, 'Toggle')) && isSelected();
}

export async function setValue(visit: Visit, address: Address, value: number): Promise<boolean> {
  const facts = await askFacts(visit, address);
  if (!facts || !supports(facts, 'Value') || !Number.isFinite(value)) return false;
  const read = () => visit.number(address, 'Value', 'CurrentValue');
  const before = await read();
  await visit.askAll(address, atspi.SetProperty, `${atspi.ATSPI}Value`, 'CurrentValue', new Variant('d', value));
  // The reply does not tell: a progress bar accepts a value and ignores it.
  const after = await read();
  return after !== undefined && (after === value || after !== before);
}
