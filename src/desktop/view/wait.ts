import { UserError } from '../../support/errors.ts';
import type { TreeLimits } from '../atspi/types.ts';
import type { Criteria, Element, Scope } from '../types.ts';
import { Absent, Unsure } from './absent.ts';
import { Activity } from './activity.ts';
import { describeCriteria, fitting, nearMisses } from './criteria.ts';
import { describeWindow, joinLines, listOf, quote } from './format.ts';
import { listNodes } from './listing.ts';
import type { Reader } from './reader.ts';
import { searchLimits } from './search.ts';
import { FOR_SEARCH, Survey } from './survey.ts';
import { listWindows, named, noSuchWindow, windowsCalled } from './windows.ts';

/** Some changes send no event, such as a window without accessibility opening. */
const RECHECK_MS = 500;
const QUIET_MS = 20;
const BURST_MS = 150;

/** The window may be one that is yet to open, so it is named and not identified. */
export type WaitScope = Scope & { readonly window?: string };

type Attempt<T> = { readonly result: T } | { readonly instead: () => string };

async function until<T>(
  reader: Reader,
  what: string,
  seconds: number,
  signal: AbortSignal,
  attempt: () => Promise<Attempt<T>>,
): Promise<T> {
  const end = performance.now() + seconds * 1000;
  const activity = await Activity.watch((await reader.connect(signal)).accessibility, signal);
  try {
    for (;;) {
      const outcome = await attempt();
      if ('result' in outcome) return outcome.result;
      const left = end - performance.now();
      if (left <= 0) throw new UserError(`Timed out after ${seconds} s waiting for ${what}. ${outcome.instead()}`);
      await activity.settle(Math.min(left, RECHECK_MS), QUIET_MS, BURST_MS);
    }
  } finally {
    activity.stop();
  }
}

/** An application or window that is not there has no elements. */
async function look(
  reader: Reader,
  scope: WaitScope,
  criteria: Criteria,
  limits: Partial<TreeLimits>,
  signal: AbortSignal,
) {
  const { screen, accessibility } = await reader.connect(signal);
  let survey = new Survey();
  try {
    const windows = scope.window ? await listWindows(screen, signal) : [];
    if (scope.window && windows.length > 0) {
      const ids = windowsCalled(windows, scope.window).map(({ id }) => id);
      if (ids.length === 0) throw noSuchWindow(scope.window, windows);
      survey = await reader.surveyWindows(ids, signal, limits);
    } else survey = await reader.survey(scope.window ? { appName: scope.window } : scope, signal, limits);
  } catch (error) {
    if (error instanceof Absent) survey.notes.push(error.message);
    else if (error instanceof Unsure) survey.gaps.push(error.message);
    else throw error;
  }
  const showing = survey.nodes.filter(({ widget }) => !widget.states.includes('hidden'));
  return { survey, found: await fitting(showing, criteria, accessibility, signal) };
}

export function waitFor(reader: Reader, scope: WaitScope, criteria: Criteria, seconds: number, signal: AbortSignal) {
  return until<Element>(reader, `an element with ${describeCriteria(criteria)}`, seconds, signal, async () => {
    const { survey, found } = await look(reader, scope, criteria, searchLimits(criteria.name ?? ''), signal);
    if (found[0]) return { result: reader.refs.element(found[0]) };
    const { nodes, gaps, notes } = survey;
    const closest = () => nodes.length > 0 && `There is instead:\n${listNodes(reader, nearMisses(nodes, criteria))}`;
    return { instead: () => joinLines(closest(), ...gaps, ...notes) };
  });
}

export function waitGone(reader: Reader, scope: WaitScope, criteria: Criteria, seconds: number, signal: AbortSignal) {
  return until(reader, 'the element to go', seconds, signal, async () => {
    // An element that scrolls away stops showing. A text that does is still there.
    const { survey, found } = await look(reader, scope, criteria, criteria.contains ? FOR_SEARCH : {}, signal);
    if (found.length === 0 && survey.gaps.length === 0) return { result: undefined };
    return {
      instead: () => joinLines(found.length > 0 && `Still there:\n${listNodes(reader, found)}`, ...survey.gaps),
    };
  });
}

/** A line for each window that fits. Where the compositor lists none, top-level widgets stand in. */
async function openWindows(reader: Reader, scope: WaitScope, signal: AbortSignal) {
  const query = scope.window ?? scope.appName ?? '';
  const windows = await listWindows((await reader.connect(signal)).screen, signal);
  const called = windowsCalled(windows, query);
  if (called.length > 0 || (scope.window && windows.length > 0)) {
    return { fit: listOf(called, 10, describeWindow), all: listOf(windows, 20, describeWindow), sure: true };
  }
  const { nodes, gaps } = await reader.surveyTopLevels(signal);
  const tops = nodes.filter(({ depth }) => depth === 1);
  const fit = named(tops, query, ({ widget, parent }) => [widget.name, parent?.widget.name ?? '']);
  const all = joinLines(listOf(windows, 20, describeWindow) || listNodes(reader, tops), ...gaps);
  return { fit: listNodes(reader, fit), all, sure: gaps.length === 0 };
}

export function waitWindow(reader: Reader, scope: WaitScope, gone: boolean, seconds: number, signal: AbortSignal) {
  const name = quote(scope.window ?? scope.appName ?? '');
  return until<string>(reader, `the window ${name} to ${gone ? 'close' : 'open'}`, seconds, signal, async () => {
    const { fit, all, sure } = await openWindows(reader, scope, signal);
    if (gone && !fit && sure) return { result: `Gone: no window fits ${name}.` };
    if (!gone && fit) return { result: `Open:\n${fit}` };
    return { instead: () => (all ? `Open now:\n${all}` : 'No window is open.') };
  });
}
