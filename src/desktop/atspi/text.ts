import { ancestorsOf } from './ancestry.ts';
import { askFacts, type Facts, supports } from './facts.ts';
import { GetRole, GetStringAtOffset, GetText, LINE } from './protocol.ts';
import { PASSWORD, roleName } from './roles.ts';
import { hasState } from './states.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

export const MAX_TEXT = 1_000_000;
/** GTK hides text behind whichever of these the font has. */
const MASK = /^([\u25cf\u2022\u2219\u2731\u273a*])\1*$/;

export const MASKED = Symbol('masked');

const startOf = (text: string | undefined, limit: number) =>
  text && text.length > limit ? [...text.slice(0, 2 * limit)].slice(0, limit).join('') : text;

async function holdsPassword(visit: Visit, addresses: readonly Address[]): Promise<boolean> {
  const roles = await Promise.all(addresses.map((address) => visit.ask(address, GetRole)));
  return roles.some((role) => role !== undefined && roleName(role) === PASSWORD);
}

/** For a widget that is not a password field by its role, nor inside one. */
export async function textOf(visit: Visit, facts: Facts, limit: number): Promise<string | typeof MASKED | undefined> {
  const { address } = facts;
  if (!supports(facts, 'Text')) return undefined;
  // A label is short, and is sent whole as its name anyway.
  const isLabel = facts.role === 'label';
  if (isLabel && visit.toolkit !== 'gtk4') return startOf(await visit.ask(address, GetText, 0, -1), limit);
  // GTK 4 gives no text at all for an end of -1, or one past its length.
  const count = await visit.number(address, 'Text', 'CharacterCount');
  if (!count) return count === 0 ? '' : undefined;
  if (visit.toolkit === 'gtk4' && !isLabel && !hasState(facts.stateWords, 'multiline')) {
    // An entry that hides its text has a plain role, and GetText would give the secret. This gives what is drawn.
    const [drawn] = (await visit.askAll(address, GetStringAtOffset, 0, LINE)) ?? [];
    return drawn && MASK.test(drawn) ? MASKED : startOf(drawn, limit);
  }
  if (facts.role === 'terminal') return visit.ask(address, GetText, Math.max(0, count - limit), count);
  return visit.ask(address, GetText, 0, Math.min(count, limit));
}

export async function readText(visit: Visit, address: Address): Promise<string | undefined> {
  const [facts, ancestors] = await Promise.all([askFacts(visit, address), ancestorsOf(visit, address)]);
  if (!facts || facts.role === PASSWORD || (await holdsPassword(visit, ancestors))) return undefined;
  const text = await textOf(visit, facts, MAX_TEXT);
  return text === MASKED ? undefined : text;
}
