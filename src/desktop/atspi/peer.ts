import { Link } from './link.ts';
import { ATSPI, GetOwnAddress, GetProperty, GetRole, ROOT_PATH } from './protocol.ts';
import type { Address } from './types.ts';

/** `atk` is GTK 3, and all else that behaves as the protocol says. */
export type Toolkit = 'atk' | 'gtk4' | 'qt';

export interface Route {
  readonly link: Link;
  readonly toolkit: Toolkit;
  /** The toolkit's, such as [4, 8, 3]. */
  readonly version: readonly number[];
  readonly isGtk2?: boolean;
}

export interface Kind {
  readonly role: number;
  readonly interfaces: readonly string[];
  /** A GTK 4 label's, when last read. */
  text?: string;
}

/** What is kept about one application. */
export class Peer {
  /** The names of actions, by role and translated name. */
  readonly actionNames = new Map<string, string>();
  /** What its widgets were when last asked, by address. */
  readonly kinds = new Map<string, Kind>();
  readonly root: Address;
  /** Known once the applications have been listed. */
  pid: number | undefined;
  #route: Promise<Route> | undefined;
  #probe: Promise<void> | undefined;
  readonly #waiting = new Set<() => void>();
  readonly #lifetime = new AbortController();

  constructor(
    private readonly bus: Link,
    name: string,
  ) {
    this.root = { bus: name, path: ROOT_PATH };
  }

  get isStalled(): boolean {
    return this.#probe !== undefined;
  }

  /** After a missed deadline it gets one question, and no more until it answers. */
  stall(): void {
    this.#probe ??= this.bus.call(this.root, GetRole).then(() => {
      this.#probe = undefined;
      for (const resume of this.#waiting) resume();
    });
  }

  /** Waits while it is stalled. Never resolves once `over` has aborted. */
  async route(over: AbortSignal): Promise<Route> {
    if (this.#probe) {
      await new Promise<void>((resume) => {
        this.#waiting.add(resume);
        over.addEventListener('abort', () => this.#waiting.delete(resume));
      });
    }
    this.#route ??= this.#findRoute();
    return this.#route;
  }

  close(): void {
    this.#lifetime.abort();
  }

  async #findRoute(): Promise<Route> {
    const property = async (name: string) =>
      String((await this.bus.call(this.root, GetProperty, `${ATSPI}Application`, name))?.[0]);
    const [name, written] = await Promise.all([property('ToolkitName'), property('Version')]);
    const version = written.split('.').map(Number);
    const [major = 0] = version;
    if (/^qt$/i.test(name)) return { link: this.bus, toolkit: 'qt', version };
    if (/^gtk$/i.test(name) && major >= 4) return { link: this.bus, toolkit: 'gtk4', version };
    // Asking also makes GTK 3 fill its cache. The socket of a sandboxed application is out of reach.
    const [address] = (await this.bus.call(this.root, GetOwnAddress)) ?? [];
    const own = address ? await Link.open(address, this.#lifetime.signal).catch(() => undefined) : undefined;
    void own?.closed.then(() => {
      this.#route = undefined;
    });
    return { link: own ?? this.bus, toolkit: 'atk', version, isGtk2: /^gail$/i.test(name) && major === 2 };
  }
}
