import { parentOf } from './ancestry.ts';
import { addressOf, GetChildAtIndex, GetIndexInParent, GetSelectedChild, isObject, SelectChild } from './protocol.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

/** The name of the option that a drop-down list shows. The selection is its own in GTK 3, and its menu's elsewhere. */
export async function chosenOption(visit: Visit, comboBox: Address): Promise<string | undefined> {
  const menu = await visit.ask(comboBox, GetChildAtIndex, 0);
  for (const holder of menu && isObject(menu) ? [comboBox, addressOf(menu)] : [comboBox]) {
    const option = await visit.ask(holder, GetSelectedChild, 0);
    if (option && isObject(option)) return visit.name(addressOf(option));
  }
  return undefined;
}

/** GTK 2 never says that a menu's items are showing. They are while the menu is the selected one of its parent. */
export async function isOpenGtk2Menu(visit: Visit, address: Address, role: string): Promise<boolean> {
  const parent = visit.route.isGtk2 && role === 'menu' ? await parentOf(visit, address) : undefined;
  const selected = parent && (await visit.ask(parent, GetSelectedChild, 0));
  return selected !== undefined && selected[1] === address.path;
}

/** Asks `holder` to select the option, or else the option's own parent. */
export async function selectOption(visit: Visit, holder: Address, option: Address): Promise<boolean> {
  const [index = -1, parent] = await Promise.all([visit.ask(option, GetIndexInParent), parentOf(visit, option)]);
  if (index < 0 || !parent) return false;
  return (await visit.ask(holder, SelectChild, index)) || (await visit.ask(parent, SelectChild, index)) === true;
}
