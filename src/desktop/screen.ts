export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Rect extends Point {
  readonly width: number;
  readonly height: number;
}

export interface Monitor extends Rect {
  readonly name: string;
}

export interface NativeWindow {
  readonly id: string;
  readonly title: string;
  /** Its class on X11, its app ID on Wayland. */
  readonly app: string;
  readonly pid?: number;
  /** The client area, in desktop pixels. */
  readonly area: Rect;
  readonly focused: boolean;
  readonly minimized: boolean;
  /** For a modal dialog, on a display that tells: the ID of the window that it blocks. */
  readonly blocks?: string;
}

export interface Screenshot {
  readonly png: Buffer;
  /** What it shows, in desktop pixels. */
  readonly area: Rect;
  /** Image pixels for each desktop pixel. */
  readonly scale: number;
}

export type Button = 'left' | 'middle' | 'right';
export type Modifier = 'ctrl' | 'shift' | 'alt' | 'super';
export type Direction = 'up' | 'down' | 'left' | 'right';

/** The right to send input. */
export interface InputTurn {
  readonly signal: AbortSignal;
  /** Called before each press. Throws when input must stop, as when an approval dialog has opened. */
  check(): void;
  /** For text that the display has no keys for: puts it into the focused field, if accessibility can. */
  insertText?(text: string): Promise<boolean>;
}

export interface ScreenFinding {
  readonly status: 'ok' | 'optional' | 'missing';
  readonly message: string;
  readonly fix?: string;
}

/**
 * A display server. Coordinates are desktop pixels. What it cannot do throws a UserError that says why. Each input
 * method releases whatever it pressed or borrowed, however it ends. It reconnects by itself.
 */
export interface Screen {
  readonly kind: 'x11' | 'wayland';
  /** Whether `windows` gives them from bottom to top. */
  readonly knowsStacking: boolean;
  /** Where input needs the user's consent: whether they have given it, so that using it brings up no dialog. */
  hasConsent?(): boolean;
  /** What does not work on this display, a sentence each. */
  limitations(signal: AbortSignal): Promise<string[]>;
  /** Where that depends on what is installed: what works and what does not, for `doctor`. */
  findings?(signal: AbortSignal): Promise<ScreenFinding[]>;
  monitors(signal: AbortSignal): Promise<Monitor[]>;
  windows(signal: AbortSignal): Promise<NativeWindow[]>;
  /** Where the open menus and popovers are, on a display that tells. */
  popups?(signal: AbortSignal): Promise<Rect[]>;
  /** Resolves once the window has the focus. */
  focusWindow(id: string, signal: AbortSignal): Promise<void>;
  configureWindow(id: string, area: Partial<Rect>, signal: AbortSignal): Promise<void>;
  /** Asks politely, so that the application may ask to save. */
  closeWindow(id: string, signal: AbortSignal): Promise<void>;
  /** Draws a border that follows the window, or with no colour removes it. */
  outline(id: string, color: string | undefined, signal: AbortSignal): Promise<void>;
  /** The whole desktop unless `area` is given, scaled down to at most `maxSide` pixels a side. */
  capture(area: Rect | undefined, maxSide: number, signal: AbortSignal): Promise<Screenshot>;
  movePointer(to: Point, turn: InputTurn): Promise<void>;
  click(
    at: Point,
    how: { button: Button; count: number; modifiers: readonly Modifier[] },
    turn: InputTurn,
  ): Promise<void>;
  drag(path: readonly Point[], seconds: number, turn: InputTurn): Promise<void>;
  scroll(at: Point | undefined, direction: Direction, steps: number, turn: InputTurn): Promise<void>;
  /** `key` is an X keysym's name, or one character. */
  pressKey(key: string, modifiers: readonly Modifier[], turn: InputTurn): Promise<void>;
  /** Any Unicode text, without the clipboard. */
  typeText(text: string, turn: InputTurn): Promise<void>;
  /** Undoes what a gateway that was killed in the middle of input left pressed or borrowed. */
  recover(signal: AbortSignal): Promise<void>;
  readClipboard(signal: AbortSignal): Promise<string>;
  writeClipboard(text: string, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}
