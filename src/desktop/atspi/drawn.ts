// GTK 4 calls a widget visible even while it is not drawn: a bar that has slid shut, or a page behind another page.
// Qt does the same for the list of a closed drop-down. So the widget's geometry is asked. One that is not drawn has no
// size, or in GTK 4 keeps its last size but no longer says that it contains its own middle.
import { type Facts, supports } from './facts.ts';
import { CORNER, extentsOf } from './geometry.ts';
import { Contains, WINDOW_COORDINATES } from './protocol.ts';
import { asNotVisible, hasState } from './states.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

/** From GTK 4.10 on, Contains gives a wrong answer for widgets that are drawn. */
const LAST_MINOR_WITH_CONTAINS = 8;
/** Their children are only their own parts. */
const CONTROL = /(button|menu item)$|^(check box|text|entry|label)$/;

export async function isDrawn(visit: Visit, address: Address): Promise<boolean> {
  const box = await extentsOf(visit, address, CORNER);
  if (!box) return false;
  const [, minor = 0] = visit.route.version;
  if (visit.toolkit !== 'gtk4' || minor > LAST_MINOR_WITH_CONTAINS) return true;
  const [x, y] = [box.x + (box.width >> 1), box.y + (box.height >> 1)];
  return (await visit.ask(address, Contains, x, y, WINDOW_COORDINATES)) !== false;
}

/** Asking costs calls, so it is done only for the widgets that a toolkit hides without saying so. */
function isInDoubt({ toolkit }: Visit, { role, childCount }: Facts, isAlone: boolean): boolean {
  if (toolkit === 'qt') return role === 'list';
  const isContainer = childCount > 0 && !CONTROL.test(role);
  return toolkit === 'gtk4' && (isContainer || isAlone);
}

/** For a widget inside a window. `isAlone` tells that it is its container's only child. */
export async function withDrawnState(visit: Visit, facts: Facts, isAlone: boolean): Promise<Facts> {
  const mayBeWrong =
    isInDoubt(visit, facts, isAlone) && hasState(facts.stateWords, 'visible') && supports(facts, 'Component');
  if (!mayBeWrong || (await isDrawn(visit, facts.address))) return facts;
  return { ...facts, stateWords: asNotVisible(facts.stateWords) };
}
