// GTK 4 and Qt have no cache worth reading, so a snapshot of them costs several calls for each widget. Neither gives an
// address to a second widget, and a widget's interfaces come from its class. So those are asked for only once.
import type { Kind } from './peer.ts';
import { ATSPI, GetInterfaces, GetRole, keyOf } from './protocol.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

const MAX_REMEMBERED = 20_000;

/** Any field may turn into a password field, and a Qt button into a check box. */
const keepsItsRole = ({ toolkit }: Visit, { interfaces }: Kind): boolean =>
  toolkit === 'gtk4' && !interfaces.includes(`${ATSPI}EditableText`);

/** A widget's role and interfaces. It may be given for one that has gone. */
export async function kindOf(visit: Visit, address: Address): Promise<Kind | undefined> {
  const { kinds } = visit.peer;
  const key = keyOf(address);
  const known = kinds.get(key);
  if (known && keepsItsRole(visit, known)) return known;
  const [role, interfaces] = await Promise.all([
    visit.ask(address, GetRole),
    known?.interfaces ?? visit.ask(address, GetInterfaces),
  ]);
  if (role === undefined) return undefined;
  if (kinds.size >= MAX_REMEMBERED) kinds.clear();
  if (interfaces && visit.toolkit !== 'atk') kinds.set(key, { role, interfaces });
  return { role, interfaces: interfaces ?? [] };
}
