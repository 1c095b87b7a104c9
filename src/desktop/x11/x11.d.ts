/** The part of the `x11` package that this driver uses. */
declare module 'x11' {
  import type { EventEmitter } from 'node:events';
  import type { Socket } from 'node:net';

  /** Returning true marks an error as handled. */
  export type Callback<T> = (error: Error | null | undefined, reply: T) => boolean;

  export interface Property {
    readonly type: number;
    readonly bytesAfter: number;
    readonly data: Buffer;
  }

  export interface Transfer {
    readonly time: number;
    readonly requestor: number;
    readonly selection: number;
    readonly target: number;
    readonly property: number;
  }

  export type XEvent =
    | ({ name: 'SelectionRequest' | 'SelectionNotify' } & Transfer)
    | { name: 'PropertyNotify'; wid: number; atom: number; time: number; state: number }
    | { name: 'ClientMessage'; wid: number; data: number[] }
    | { name: 'ConfigureNotify' | 'MapNotify' | 'UnmapNotify' | 'DestroyNotify'; overrideRedirect?: number | boolean };

  export interface WindowValues {
    backgroundPixel?: number;
    overrideRedirect?: number;
    eventMask?: number;
  }

  /** Requests that have a reply. */
  export interface Queries {
    AllocColor(colormap: number, red: number, green: number, blue: number): { pixel: number };
    AllocNamedColor(colormap: number, name: string): { pixel: number };
    GetAtomName(atom: number): string;
    GetGeometry(window: number): { width: number; height: number };
    GetImage(
      format: number,
      window: number,
      x: number,
      y: number,
      width: number,
      height: number,
      planes: number,
    ): { data: Buffer };
    GetInputFocus(): { focus: number };
    GetKeyboardMapping(first: number, count: number): number[][];
    GetModifierMapping(): number[][];
    GetProperty(remove: number, window: number, name: number, type: number, offset: number, words: number): Property;
    GetSelectionOwner(selection: number): number;
    GetWindowAttributes(window: number): { mapState: number; overrideRedirect: number };
    InternAtom(onlyIfExists: boolean, name: string): number;
    QueryPointer(window: number): { keyMask: number };
    QueryTree(window: number): { parent: number; children: number[] };
    TranslateCoordinates(from: number, to: number, x: number, y: number): { destX: number; destY: number };
  }

  export interface Extensions {
    randr: { majorOpcode: number; major_version: number; minor_version: number };
    shape: {
      Rectangles(operation: number, kind: number, window: number, x: number, y: number, boxes: number[][]): void;
    };
    xkb: {
      GetState(device: number, callback: Callback<{ lockedMods: number; lockedGroup: number }>): void;
      LatchLockState(
        device: number,
        affected: number,
        locks: number,
        lockGroup: boolean,
        group: number,
        affectedLatches: number,
        latches: number,
        latchGroup: boolean,
        groupLatch: number,
      ): void;
    };
    xtest: { FakeInput(type: number, detail: number, delay: number, root: number, x: number, y: number): void };
  }

  export interface Client extends EventEmitter, Record<keyof Queries, (...args: unknown[]) => void> {
    atoms: Record<string, number>;
    atom_names: Record<number, string>;
    seq_num: number;
    replies: Record<number, [(body: Buffer) => Buffer, Callback<Buffer>]>;
    pack_stream: { put(request: Buffer): void; submit(expectsReply: boolean): void };
    require<Name extends keyof Extensions>(name: Name, callback: Callback<Extensions[Name]>): void;
    AllocID(): number;
    ChangeKeyboardMapping(first: number, keysymsPerKeycode: number, keysyms: number[]): void;
    ChangeProperty(
      mode: number,
      window: number,
      name: number,
      type: number,
      bits: number,
      data: Buffer | number[],
    ): void;
    ChangeWindowAttributes(window: number, values: WindowValues): void;
    ConfigureWindow(
      window: number,
      values: Partial<Record<'x' | 'y' | 'width' | 'height' | 'sibling' | 'stackMode', number>>,
    ): void;
    ConvertSelection(requestor: number, selection: number, target: number, property: number, time: number): void;
    CreateWindow(
      id: number,
      parent: number,
      x: number,
      y: number,
      width: number,
      height: number,
      border: number,
      depth: number,
      kind: number,
      visual: number,
      values: WindowValues,
    ): void;
    DeleteProperty(window: number, name: number): void;
    DestroyWindow(window: number): void;
    MapWindow(window: number): void;
    SendClientMessage(to: number, about: number, type: number, bits: number, data: number[], eventMask?: number): void;
    SendEvent(to: number, propagate: number, eventMask: number, event: XEvent): void;
    SetSelectionOwner(owner: number, selection: number, time: number): void;
    UnmapWindow(window: number): void;
  }

  export interface ScreenInfo {
    readonly root: number;
    readonly root_depth: number;
    readonly default_colormap: number;
  }

  export interface Display {
    readonly client: Client;
    readonly screen: ScreenInfo[];
    readonly min_keycode: number;
    readonly max_keycode: number;
    readonly image_byte_order: number;
    readonly format: Record<number, { bits_per_pixel: number }>;
  }

  const x11: {
    createClient(
      options: { display: string; stream: Socket; auth?: { name: string; data: string }; disableBigRequests: boolean },
      callback: (error: Error | undefined, display: Display) => void,
    ): Client;
    eventMask: Record<'PropertyChange' | 'StructureNotify' | 'SubstructureNotify', number>;
    keySyms: Record<string, { code: number }>;
  };
  export default x11;
}
