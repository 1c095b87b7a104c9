import type { Accessibility, Widget } from './atspi/types.ts';
import type { Button, Direction, Modifier, NativeWindow, Point, Rect, Screen, Screenshot } from './screen.ts';

/** The kept connections to the user's desktop. */
export interface Connection {
  readonly env: Readonly<Record<string, string>>;
  readonly screen: Screen;
  readonly accessibility: Accessibility;
}

export type Connect = (signal: AbortSignal) => Promise<Connection>;

/** A widget under the name that a caller knows it by. */
export interface Element {
  /** `ref_N`, stable for as long as the widget lives. */
  readonly ref: string;
  readonly widget: Widget;
  readonly window?: NativeWindow;
  /** In desktop pixels. */
  readonly area?: Rect;
}

/** `name`, `role` and `text` match exactly, but for case and outer spaces. */
export interface Criteria {
  readonly name?: string;
  readonly role?: string;
  readonly text?: string;
  /** A part of its name or text. */
  readonly contains?: string;
  readonly checked?: boolean;
}

/** With none of these, the targeted windows, or else everything. */
export interface Scope {
  readonly appName?: string;
  readonly windowId?: string;
  readonly ref?: string;
}

export interface Observation {
  readonly text: string;
  readonly screenshot?: Screenshot;
}

/** What one caller has seen of the desktop. A refusal is a UserError that names the next step. */
export interface View {
  /** By ID, or by a title or application name that fits only one. */
  window(query: string, signal: AbortSignal): Promise<NativeWindow>;
  /** The element as it is now. Refuses a ref that is unknown or stale. */
  resolve(ref: string, signal: AbortSignal): Promise<Element>;
  /** Every element of a scope, in reading order. */
  within(scope: Scope, signal: AbortSignal): Promise<Element[]>;
  /** The one element that fits. Refuses none, several, or a search of a partial tree. */
  only(scope: Scope, criteria: Criteria, signal: AbortSignal): Promise<Element>;
  /** The one element that plain words mean. Refuses none, or several that fit alike. */
  meant(scope: Scope, words: string, signal: AbortSignal): Promise<Element>;
  /** The same, where the words are those of a field or of its label. */
  fieldMeant(scope: Scope, words: string, signal: AbortSignal): Promise<Element>;
  /** Why a window cannot be read yet. Nothing once it can. */
  unreadiness(windowId: string, signal: AbortSignal): Promise<string | undefined>;
  focused(signal: AbortSignal): Promise<Element | undefined>;
  /** Driven by events. Refuses at the deadline, saying what is there instead. */
  wait(scope: Scope, criteria: Criteria, seconds: number, signal: AbortSignal): Promise<Element>;
  observe(
    scope: Scope,
    how: { screenshot: boolean; maxElements: number; diff: boolean },
    signal: AbortSignal,
  ): Promise<Observation>;
  /** Counts as having seen the windows where they are now. */
  capture(area: Rect | undefined, signal: AbortSignal): Promise<Screenshot>;
  /** Refuses coordinates in a window, or with none on the desktop, that was not seen or has since moved or changed size. */
  checkCoordinates(at: Point, windowId: string | undefined, signal: AbortSignal): Promise<void>;
  /** Runs `action`, lets the desktop settle, and says briefly what changed in the window and which windows came or went. */
  changesFrom(windowId: string | undefined, action: () => Promise<void>, signal: AbortSignal): Promise<string>;
}

/** An element, or a point: in a window's client area, or with no window on the desktop. */
export type Place = { readonly ref: string } | { readonly point: Point; readonly windowId?: string };

/** Where keys go. A window is focused first; with neither, the focus stays where it is. */
export interface KeyTarget {
  readonly ref?: string;
  readonly windowId?: string;
}

export interface InstalledApp {
  readonly id: string;
  readonly name: string;
}

export interface TypingOptions {
  readonly clearFirst?: boolean;
  readonly submit?: boolean;
  /** Called if all of the text is known to go to one field that is not for a password. */
  onOpenField?(): void;
}

/** One caller's ways of changing the desktop. Each takes the display's lock, and refuses while an approval is open. */
export interface Actions {
  /** Holds the lock across several actions. */
  batch<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T>;
  click(
    place: Place,
    how: { button?: Button; count?: number; modifiers?: readonly Modifier[]; action?: string },
    signal: AbortSignal,
  ): Promise<void>;
  move(place: Place, signal: AbortSignal): Promise<void>;
  drag(path: readonly Place[], seconds: number, signal: AbortSignal): Promise<void>;
  scroll(place: Place | undefined, direction: Direction, steps: number, signal: AbortSignal): Promise<void>;
  /** `key` may hold its modifiers, as "Ctrl+a" does. */
  pressKey(
    windowId: string | undefined,
    key: string,
    modifiers: readonly Modifier[],
    signal: AbortSignal,
  ): Promise<void>;
  /** Reads the text back where the control allows it, and gives a remark if the application changed it. */
  type(target: KeyTarget, text: string, how: TypingOptions, signal: AbortSignal): Promise<string | undefined>;
  /** Gives a field a text, number, date or file, checks or unchecks it, or chooses an option. Remarks as `type` does. */
  fill(ref: string, value: string, signal: AbortSignal): Promise<string | undefined>;
  setValue(ref: string, value: string, signal: AbortSignal): Promise<void>;
  /** The text must occur once. */
  selectText(ref: string, text: string, signal: AbortSignal): Promise<void>;
  focusWindow(id: string, signal: AbortSignal): Promise<void>;
  configureWindow(id: string, area: Partial<Rect>, signal: AbortSignal): Promise<void>;
  closeWindow(id: string, signal: AbortSignal): Promise<void>;
  writeClipboard(text: string, signal: AbortSignal): Promise<void>;
  /** By name or desktop-file ID, with a file or URL to open. Waits for its window, and says if that is not ready to be read. */
  launch(
    app: string,
    open: string | undefined,
    signal: AbortSignal,
  ): Promise<{ app: InstalledApp; pid?: number; window?: NativeWindow; remark?: string }>;
}
