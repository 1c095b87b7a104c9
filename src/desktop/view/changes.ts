import type { NativeWindow } from '../screen.ts';
import { Activity } from './activity.ts';
import { describeArea, describeWindow, joinLines, nameWindow } from './format.ts';
import { sameArea } from './geometry.ts';
import { baselineOf, differences } from './outline.ts';
import type { Reader } from './reader.ts';
import { FOR_LINES } from './survey.ts';
import { listWindows } from './windows.ts';

const FIRST_EVENT_MS = 120;
const QUIET_MS = 50;
const CAP_MS = 600;
const LIMITS = { ...FOR_LINES, deadlineMs: 1500 };
const MAX_LINES = 12;
/** When a page is replaced, all of it goes. */
const MAX_GONE_LINES = 3;
const UNKNOWN = 'What changed could not be read. Check with desktop_observe.';

function windowChanges(before: readonly NativeWindow[], after: readonly NativeWindow[]): string[] {
  const closed = before.filter(({ id }) => !after.some((window) => window.id === id));
  const changed = after.flatMap((window) => {
    const old = before.find(({ id }) => id === window.id);
    if (!old) return `Opened ${describeWindow(window)}.`;
    const news = [
      old.title !== window.title && 'has a new title',
      !sameArea(old.area, window.area) && `is now ${describeArea(window.area)}`,
      !old.minimized && window.minimized && 'is minimized',
      !old.focused && window.focused && 'has the focus',
    ].filter(Boolean);
    return news.length > 0 ? `The ${nameWindow(window)} ${news.join(' and ')}.` : [];
  });
  return [...closed.map((window) => `Closed ${nameWindow(window)}.`), ...changed].slice(0, MAX_LINES);
}

/** Notes how things are, and gives the means to say later how they differ. */
async function begin(reader: Reader, windowId: string | undefined, signal: AbortSignal) {
  const { screen, accessibility } = await reader.connect(signal);
  const windows = await listWindows(screen, signal);
  const watched = windowId ?? windows.find(({ focused }) => focused)?.id;
  const read = () => reader.surveyWindows(watched ? [watched] : [], signal, LIMITS).catch(() => undefined);
  const before = await read();
  const buses = new Set(before?.nodes.map(({ widget }) => widget.address.bus));
  const activity = await Activity.watch(accessibility, signal, buses);

  async function report(): Promise<string> {
    await activity.settle(FIRST_EVENT_MS, QUIET_MS, CAP_MS);
    const after = await read();
    // Listed last: an application that is busy opening a dialog has done so by the time that it answers.
    const now = await listWindows(screen, signal);
    const closed = watched !== undefined && !now.some(({ id }) => id === watched);
    const comparable = !closed && after && before && before.nodes.length > 0 && before.gaps.length === 0;
    const lines = comparable ? differences(baselineOf(before), after, reader.refs, MAX_LINES, MAX_GONE_LINES) : [];
    const text = joinLines(
      ...windowChanges(windows, now),
      lines.length > 0 && 'Changes (~ changed, + new, - gone):',
      ...lines,
      ...(closed ? [] : (after?.gaps ?? [])),
    );
    return text || (comparable ? 'No change seen yet.' : UNKNOWN);
  }
  return { report, activity };
}

/** Only the action's own failure is thrown: a caller told of any other would repeat what has been done. */
export async function changesFrom(
  reader: Reader,
  windowId: string | undefined,
  action: () => Promise<void>,
  signal: AbortSignal,
): Promise<string> {
  const watch = await begin(reader, windowId, signal).catch(() => undefined);
  try {
    signal.throwIfAborted();
    await action();
    return (await watch?.report().catch(() => undefined)) ?? UNKNOWN;
  } finally {
    watch?.activity.stop();
  }
}
