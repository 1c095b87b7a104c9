import type { Rect } from '../screen.ts';
import type { Cell, CellRange } from './cells.ts';

/** Names an accessible object for as long as it lives. */
export interface Address {
  readonly bus: string;
  readonly path: string;
  /** Where a cell is, if it was read by row and column. */
  readonly place?: Cell;
  /** The path of a cell's sheet. Such a cell is known by its place, since its own path lasts only seconds. */
  readonly sheet?: string;
}

/** The size of a table that was read by row and column, and the part of it that was. */
export interface Grid {
  readonly rows: number;
  readonly columns: number;
  readonly isSheet: boolean;
  readonly range: CellRange;
}

export interface Application {
  readonly address: Address;
  readonly name: string;
  readonly pid?: number;
  /** False when it did not answer in time. Its name then comes from its process. */
  readonly responsive: boolean;
}

/** The same in every toolkit. */
export type State =
  | 'focused'
  | 'focusable'
  | 'active'
  | 'editable'
  | 'multiline'
  | 'disabled'
  | 'hidden'
  /** Scrolled out of view. */
  | 'offscreen'
  /** A page that is loading. */
  | 'busy'
  /** It draws its contents, and tells accessibility nothing of them. */
  | 'opaque'
  | 'checkable'
  | 'checked'
  | 'pressed'
  | 'selectable'
  | 'selected'
  | 'expandable'
  | 'expanded'
  | 'modal';

export interface Widget {
  readonly address: Address;
  /** Counts connections to the bus. A restarted bus gives the same addresses to other widgets. */
  readonly epoch: number;
  /** AT-SPI's own name for the role's number, such as "push button" or "password text". */
  readonly role: string;
  /** Its own, or else that of the label that it is labelled by. */
  readonly name: string;
  /** The hint that a field without a name shows while it is empty. */
  readonly placeholder?: string;
  readonly states: readonly State[];
  /** As the toolkit names them. */
  readonly actions: readonly string[];
  /** The start of its text, or the end of a terminal's. Never read from a password field. */
  readonly text?: string;
  readonly value?: number;
  /** Relative to the client area of its top-level window. */
  readonly extents?: Rect;
  readonly children: readonly Widget[];
  /** Some of its children are out of view, and were left out. */
  readonly hasOffscreen?: boolean;
  /** It has rows that exist only once they are scrolled into view. */
  readonly hasUnmadeRows?: boolean;
  readonly grid?: Grid;
}

export interface TreeLimits {
  readonly maxDepth: number;
  readonly maxNodes: number;
  readonly deadlineMs: number;
  /** By default a hidden widget is left out, with all below it. */
  readonly includeHidden?: boolean;
  /** Also what is scrolled out of view, but for the rows of a long table, which take `allRows`. */
  readonly includeOffscreen?: boolean;
  readonly allRows?: boolean;
  /** Each text in full. */
  readonly wholeText?: boolean;
  /** Reads tables by row and column, and leaves in each text the marks of its children, for `piecesOf`. */
  readonly asDocument?: boolean;
  /** With `asDocument`, the part of each table to read. */
  readonly range?: CellRange;
  /** Cells of a sheet to list even if they are empty or out of view. */
  readonly cells?: readonly Cell[];
  /** Saves a call for most widgets: only windows and widgets with children get extents. */
  readonly skipLeafExtents?: boolean;
}

export interface Tree {
  /** Absent when the root is gone, or did not answer in time. */
  readonly root?: Widget;
  /** Why it is partial. */
  readonly cut?: 'depth' | 'nodes' | 'time';
  /** The keys of widgets that their parents listed, but that had gone when their turn came. */
  readonly vanished?: readonly string[];
}

export interface Scrollback {
  readonly text: string;
  /** False if there may be earlier lines. */
  readonly isWhole: boolean;
}

/** AT-SPI. Every call has a deadline, failures are UserErrors, and it reconnects by itself. */
export interface Accessibility {
  applications(signal: AbortSignal): Promise<Application[]>;
  /** An application's children are its top-level windows. */
  tree(root: Address, limits: TreeLimits, signal: AbortSignal): Promise<Tree>;
  /** The widget as it is now, without children, or nothing if it is gone. */
  read(address: Address, signal: AbortSignal): Promise<Widget | undefined>;
  /** From its parent up to its application. */
  ancestors(address: Address, signal: AbortSignal): Promise<Address[]>;
  /** Those that return a boolean give false where the widget does not support it. */
  doAction(address: Address, name: string, signal: AbortSignal): Promise<boolean>;
  grabFocus(address: Address, signal: AbortSignal): Promise<boolean>;
  scrollIntoView(address: Address, signal: AbortSignal): Promise<boolean>;
  /** All of it, within a bound. Nothing for a password field or a widget with no text. */
  readText(address: Address, signal: AbortSignal): Promise<string | undefined>;
  /** Also of a password field, so that typing can be waited for. It is shown to no caller. */
  textLength(address: Address, signal: AbortSignal): Promise<number | undefined>;
  /** A terminal's lines, with those that have scrolled away. */
  readScrollback(terminal: Address, signal: AbortSignal): Promise<Scrollback>;
  setText(address: Address, text: string, signal: AbortSignal): Promise<boolean>;
  /** And nothing is selected. */
  isCaretAtEnd(address: Address, signal: AbortSignal): Promise<boolean>;
  moveCaretToEnd(address: Address, signal: AbortSignal): Promise<boolean>;
  /** At the caret, in place of any selection. */
  insertText(address: Address, text: string, signal: AbortSignal): Promise<boolean>;
  /** Offsets count characters. */
  selectText(address: Address, start: number, end: number, signal: AbortSignal): Promise<boolean>;
  /** Selects an option of a list or a drop-down list. Some toolkits say true and do nothing. */
  selectOption(holder: Address, option: Address, signal: AbortSignal): Promise<boolean>;
  setValue(address: Address, value: number, signal: AbortSignal): Promise<boolean>;
  /** Calls `listener` with the application's bus name on each event, until the returned function is called. */
  onEvent(listener: (bus: string) => void, signal: AbortSignal): Promise<() => void>;
  close(): Promise<void>;
}
