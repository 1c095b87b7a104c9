import type { Point } from '../screen.ts';
import { ancestorsOf } from './ancestry.ts';
import { isOpenGtk2Menu } from './choices.ts';
import { type Cover, coverBelow, coverOf, isDormant, uncovered } from './covered.ts';
import { withDrawnState } from './drawn.ts';
import type { Facts } from './facts.ts';
import { isInView } from './flow.ts';
import { originOf } from './geometry.ts';
import { GetRole, GetState, ROOT_PATH } from './protocol.ts';
import { PASSWORD, roleName } from './roles.ts';
import { asShowing, isEnabled, scrollsBelow } from './states.ts';
import type { Address } from './types.ts';
import type { Visit } from './visit.ts';

/** What a widget takes from those above it. */
export interface Setting {
  /** Absent above the top-level windows. */
  readonly origin?: Point;
  readonly inPassword: boolean;
  /** GTK 4 marks only the outermost widget as disabled. */
  readonly inDisabled: boolean;
  readonly inScroller: boolean;
  readonly inTextDocument: boolean;
  /** It is the only child of a container, or is read by itself. */
  readonly isAlone: boolean;
  readonly inOpenGtk2Menu: boolean;
  readonly cover?: Cover;
}

/** For the widget at which a walk starts. */
export async function settingOf(visit: Visit, address: Address): Promise<Setting> {
  const ancestors = (await ancestorsOf(visit, address)).filter(({ path }) => path !== ROOT_PATH);
  const [parent] = ancestors;
  const window = ancestors.at(-1);
  const [origin, roleNumbers, states] = await Promise.all([
    window && originOf(visit, window),
    Promise.all(ancestors.map((ancestor) => visit.ask(ancestor, GetRole))),
    Promise.all(ancestors.map((ancestor) => visit.ask(ancestor, GetState))),
  ]);
  const roles = roleNumbers.map((role) => roleName(role ?? 0));
  const belowWindow = states.at(-2);
  const mayBeCovered = window && (!belowWindow || isDormant(belowWindow));
  const cover = mayBeCovered ? await coverOf(visit, window, states.at(-1) ?? []) : undefined;
  return {
    origin,
    inPassword: roles.includes(PASSWORD),
    inDisabled: states.some((words) => words && !isEnabled(words)),
    inScroller: roles.reduceRight((isInScroller, role) => scrollsBelow(role, isInScroller), false),
    inTextDocument: roles.includes('document text'),
    isAlone: true,
    inOpenGtk2Menu: parent !== undefined && (await isOpenGtk2Menu(visit, parent, roles[0] ?? '')),
    cover: roles.reduceRight((above, role) => coverBelow(role, above), cover),
  };
}

/** Corrects a widget that shows and says that it does not, or the reverse. */
export async function corrected(visit: Visit, facts: Facts | undefined, setting: Setting): Promise<Facts | undefined> {
  if (!facts) return undefined;
  if (visit.toolkit !== 'atk') return setting.origin ? withDrawnState(visit, facts, setting.isAlone) : facts;
  if (!isDormant(facts.stateWords)) return facts;
  if (!setting.inOpenGtk2Menu && !setting.inTextDocument) return uncovered(facts, setting.cover);
  const isShown = setting.inOpenGtk2Menu || (await isInView(visit, facts.address));
  return isShown ? { ...facts, stateWords: asShowing(facts.stateWords) } : facts;
}
