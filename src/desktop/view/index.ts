import type { NativeWindow } from '../screen.ts';
import type { Connect, Criteria, Element, Scope, View } from '../types.ts';
import { changesFrom } from './changes.ts';
import { Observer } from './observer.ts';
import { type OutlineLimits, outline } from './outline.ts';
import { type ReadOptions, read } from './read/index.ts';
import { Reader } from './reader.ts';
import { unreadiness } from './readiness.ts';
import { fieldMeant, find, meant, only } from './search.ts';
import { status } from './status.ts';
import { FOR_LINES, FOR_SEARCH } from './survey.ts';
import { type WaitScope, waitFor, waitGone, waitWindow } from './wait.ts';
import { listWindows, named, oneWindow, windowsCalled } from './windows.ts';

async function windowCalled(connect: Connect, query: string, signal: AbortSignal): Promise<NativeWindow> {
  const { screen, accessibility } = await connect(signal);
  const windows = await screen.windows(signal);
  let fitting = windowsCalled(windows, query);
  if (fitting.length === 0) {
    // The name that a snapshot shows may differ from the window's class.
    const apps = named(await accessibility.applications(signal).catch(() => []), query, ({ name }) => [name]);
    fitting = windows.filter(({ pid }) => pid !== undefined && apps.some((app) => app.pid === pid));
  }
  return oneWindow(fitting, query, windows);
}

async function focusedElement(reader: Reader, signal: AbortSignal): Promise<Element | undefined> {
  const windows = await listWindows((await reader.connect(signal)).screen, signal);
  const ids = windows.filter(({ focused }) => focused).map(({ id }) => id);
  if (windows.length > 0 && ids.length === 0) return undefined;
  const { nodes } = await reader.surveyWindows(ids, signal);
  const focused = nodes.filter(({ widget }) => widget.states.includes('focused'));
  // Toolkits may keep a focused widget in each window, active or not.
  const active = nodes.find(({ depth, widget }) => depth === 1 && widget.states.includes('active'));
  const node = focused.findLast(({ top }) => top === active?.top) ?? (ids.length > 0 ? focused.at(-1) : undefined);
  return node && reader.refs.element(node);
}

async function unreadableWindows(reader: Reader, signal: AbortSignal): Promise<NativeWindow[]> {
  const { nodes } = await reader.surveyWhenReady({}, signal, FOR_LINES);
  const readable = new Set(nodes.filter(({ depth }) => depth > 1).map(({ window }) => window?.id));
  const windows = await listWindows((await reader.connect(signal)).screen, signal);
  return windows.filter(({ id, minimized }) => !readable.has(id) && !minimized);
}

/** One caller's View, with what the tools that only look need besides. */
export function createView(connect: Connect) {
  const reader = new Reader(connect);
  const observer = new Observer(reader);
  const view: View = {
    window: (query, signal) => windowCalled(connect, query, signal),
    resolve: async (ref, signal) => reader.refs.element(await reader.locate(ref, signal)),
    async within(scope, signal) {
      const { nodes } = await reader.survey(scope, signal, FOR_SEARCH);
      return nodes.map((node) => reader.refs.element(node));
    },
    only: (scope, criteria, signal) => only(reader, scope, criteria, signal),
    meant: (scope, words, signal) => meant(reader, scope, words, signal),
    fieldMeant: (scope, words, signal) => fieldMeant(reader, scope, words, signal),
    unreadiness: async (id, signal) => unreadiness(await reader.surveyWindows([id], signal, FOR_LINES), reader.refs),
    focused: (signal) => focusedElement(reader, signal),
    wait: (scope, criteria, seconds, signal) => waitFor(reader, scope, criteria, seconds, signal),
    observe: (scope, how, signal) => observer.observe(scope, how, signal),
    capture: (area, signal) => observer.capture(area, signal),
    checkCoordinates: (at, windowId, signal) => observer.checkCoordinates(at, windowId, signal),
    changesFrom: (windowId, action, signal) => changesFrom(reader, windowId, action, signal),
  };
  return {
    ...view,
    targets: reader.targets,
    status: async (signal: AbortSignal) => status(await connect(signal), signal),
    snapshot: async (scope: Scope, limits: OutlineLimits, signal: AbortSignal) =>
      outline(await reader.surveyWhenReady(scope, signal, FOR_LINES), reader.refs, limits),
    find: (scope: Scope, words: string, limit: number, signal: AbortSignal) =>
      find(reader, scope, words, limit, signal),
    read: (scope: Scope, how: ReadOptions, signal: AbortSignal) => read(reader, scope, how, signal),
    unreadableWindows: (signal: AbortSignal) => unreadableWindows(reader, signal),
    waitGone: (scope: WaitScope, criteria: Criteria, seconds: number, signal: AbortSignal) =>
      waitGone(reader, scope, criteria, seconds, signal),
    waitWindow: (scope: WaitScope, gone: boolean, seconds: number, signal: AbortSignal) =>
      waitWindow(reader, scope, gone, seconds, signal),
  };
}
