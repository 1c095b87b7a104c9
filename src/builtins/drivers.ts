interface Closable {
  close?(): Promise<void>;
}

/** What toolsets keep between calls, such as a connection to the desktop. It lasts across reloads, until the gateway stops. */
export class Drivers {
  readonly #made = new Map<unknown, object>();

  /** This gateway's one instance of a class, which `create` makes when it is first asked for. */
  one<Driver extends object>(kind: abstract new (...args: never[]) => Driver, create: () => Driver): Driver {
    if (!this.#made.has(kind)) this.#made.set(kind, create());
    return this.#made.get(kind) as Driver;
  }

  /** The newest first, since it may use the older ones. */
  async close(): Promise<void> {
    for (const driver of [...this.#made.values()].reverse()) await (driver as Closable).close?.();
  }
}
