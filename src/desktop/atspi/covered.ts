// While other windows cover it wholly, Firefox says that nothing in its window is showing. Such a window is read as if
// all that is visible in it showed. That would include every tab's page, so the window is asked which one it embeds.
import type { Facts } from './facts.ts';
import { RELATION, related } from './flow.ts';
import { addressOf, GetChildren, GetState, isObject, keyOf } from './protocol.ts';
import { asShowing, hasState } from './states.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

export interface Cover {
  /** The key of the one page that would show. Absent inside that page, whose frames are pages too. */
  readonly page?: string;
}

export const isDormant = (words: readonly number[]): boolean =>
  hasState(words, 'visible') && !hasState(words, 'showing');

/** Detects a window that is marked as showing while none of its children is. Gives nothing for any other window. */
export async function coverOf(visit: Visit, window: Address, words: readonly number[]): Promise<Cover | undefined> {
  if (visit.toolkit !== 'atk' || !hasState(words, 'showing') || hasState(words, 'active')) return undefined;
  const children = ((await visit.ask(window, GetChildren)) ?? []).filter(isObject).map(addressOf);
  const states = await Promise.all(children.map(async (child) => (await visit.ask(child, GetState)) ?? []));
  if (!states.some(isDormant) || states.some((own) => hasState(own, 'showing'))) return undefined;
  const page = await related(visit, window, RELATION.embeds);
  return { page: page && keyOf(page) };
}

export const coverBelow = (role: string, cover: Cover | undefined): Cover | undefined =>
  cover && role === 'document web' ? {} : cover;

/** The facts as they would be if the window were in front. */
export function uncovered(facts: Facts, cover: Cover | undefined): Facts {
  if (!cover || !isDormant(facts.stateWords) || /^menu( bar)?$/.test(facts.role)) return facts;
  const isOtherTab = facts.role === 'document web' && cover.page !== undefined && cover.page !== keyOf(facts.address);
  return { ...facts, stateWords: isOtherTab ? [] : asShowing(facts.stateWords) };
}
