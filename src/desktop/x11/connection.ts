import type { Socket } from 'node:net';
import x11, {
  type Callback,
  type Client,
  type Display,
  type Extensions,
  type Queries,
  type ScreenInfo,
  type XEvent,
} from 'x11';
import { UserError } from '../../support/errors.ts';

export const DEADLINE_MS = 5000;
const MAX_PROPERTY_WORDS = 16_384;
const INPUT_ONLY = 2;
const LOST = 'The connection to the X display was lost. Try again once the desktop is back.';
const SILENT = `The X display did not answer within ${DEADLINE_MS / 1000} s. It may be frozen or held by another program; try again.`;

/** The server refused a request, most often because its window has just closed. */
export class XError extends UserError {}

/** For `catch`: a refusal becomes no result, and a lost or silent display stays an error. */
export function ifRefused(error: unknown): undefined {
  if (!(error instanceof XError)) throw error;
}

/** One open connection, with requests as promises that always settle. */
export class Connection {
  readonly client: Client;
  readonly root: number;
  readonly #pending = new Set<(error: Error) => void>();

  constructor(
    private readonly socket: Socket,
    readonly display: Display,
    readonly screen: ScreenInfo,
  ) {
    this.client = display.client;
    this.root = screen.root;
    // The package shares one atom cache among all connections, but each server numbers its own.
    this.client.atoms = {};
    this.client.atom_names = {};
    this.client.setMaxListeners(0);
    // Qt answers a ping under the first mask, and GTK under the second.
    const eventMask = x11.eventMask.StructureNotify | x11.eventMask.SubstructureNotify;
    this.client.ChangeWindowAttributes(this.root, { eventMask });
    socket.unref().once('close', () => {
      for (const fail of this.#pending) fail(new UserError(LOST));
    });
  }

  get isOpen(): boolean {
    return this.socket.writable;
  }

  close(): void {
    this.socket.destroy();
  }

  reply<T>(send: (callback: Callback<T>) => void): Promise<T> {
    return this.#withDeadline<T>(SILENT, (resolve, reject) =>
      send((error, reply) => {
        if (error) reject(new XError(`The X display refused a request (${error.message}). Look at the desktop again.`));
        else resolve(reply);
        return true;
      }),
    );
  }

  ask<Name extends keyof Queries>(name: Name, ...args: Parameters<Queries[Name]>): Promise<ReturnType<Queries[Name]>> {
    return this.reply((callback) => this.client[name](...args, callback));
  }

  /** Resolves once the server has handled every request so far. */
  async sync(): Promise<void> {
    await this.ask('GetInputFocus');
  }

  /** Calls `cause`, and waits for the first event that `pick` makes something of. */
  async event<T>(cause: () => void, pick: (event: XEvent) => T | undefined, whenLate = SILENT): Promise<T> {
    let listener = (_: XEvent) => {};
    try {
      return await this.#withDeadline<T>(whenLate, (resolve) => {
        listener = (event) => {
          const picked = pick(event);
          if (picked !== undefined) resolve(picked);
        };
        this.client.on('event', listener);
        cause();
      });
    } finally {
      this.client.off('event', listener);
    }
  }

  extension<Name extends keyof Extensions>(name: Name): Promise<Extensions[Name] | undefined> {
    return this.reply<Extensions[Name]>((callback) => this.client.require(name, callback)).catch(ifRefused);
  }

  atom(name: string): Promise<number> {
    return this.ask('InternAtom', false, name);
  }

  /** Empty when it is not set. */
  async property(window: number, name: string): Promise<Buffer> {
    return (await this.ask('GetProperty', 0, window, await this.atom(name), 0, 0, MAX_PROPERTY_WORDS)).data;
  }

  async numbers(window: number, name: string): Promise<number[]> {
    const data = await this.property(window, name);
    return Array.from({ length: data.length >> 2 }, (_, index) => data.readUInt32LE(index * 4));
  }

  /** A window that is never shown, to hold properties and own selections. */
  hiddenWindow(): number {
    const id = this.client.AllocID();
    const values = { overrideRedirect: 1, eventMask: x11.eventMask.PropertyChange };
    this.client.CreateWindow(id, this.root, 0, 0, 1, 1, 0, 0, INPUT_ONLY, 0, values);
    return id;
  }

  async #withDeadline<T>(
    whenLate: string,
    start: (resolve: (value: T) => void, reject: (error: Error) => void) => void,
  ): Promise<T> {
    if (!this.isOpen) throw new UserError(LOST);
    let fail = (_: Error) => {};
    const timer = setTimeout(() => fail(new UserError(whenLate)), DEADLINE_MS);
    try {
      return await new Promise<T>((resolve, reject) => {
        fail = reject;
        this.#pending.add(reject);
        start(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
      this.#pending.delete(fail);
    }
  }
}
