import { Variant } from '@jellybrick/dbus-next';
import { askFacts, supports } from './facts.ts';
import * as atspi from './protocol.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

export async function doAction(visit: Visit, address: Address, name: string): Promise<boolean> {
  const actions = (await visit.ask(address, atspi.GetActions)) ?? [];
  const names = await Promise.all(actions.map((_, index) => visit.ask(address, atspi.GetActionName, index)));
  const index = names.indexOf(name);
  return index >= 0 && (await visit.ask(address, atspi.DoAction, index)) === true;
}

export const grabFocus = async (visit: Visit, address: Address): Promise<boolean> =>
  (await visit.ask(address, atspi.GrabFocus)) === true;

export const writeValue = (visit: Visit, address: Address, value: number): Promise<unknown> =>
  visit.askAll(address, atspi.SetProperty, `${atspi.ATSPI}Value`, 'CurrentValue', new Variant('d', value));

export async function setValue(visit: Visit, address: Address, value: number): Promise<boolean> {
  const facts = await askFacts(visit, address);
  if (!facts || !supports(facts, 'Value') || !Number.isFinite(value)) return false;
  const read = () => visit.number(address, 'Value', 'CurrentValue');
  const before = await read();
  await writeValue(visit, address, value);
  // The reply does not tell: a progress bar accepts a value and ignores it.
  const after = await read();
  return after !== undefined && (after === value || after !== before);
}
