import { setMaxListeners } from 'node:events';
import { UserError } from '../../support/errors.ts';
import { Link } from './link.ts';
import { Peer } from './peer.ts';
import { GetAddress, LAUNCHER } from './protocol.ts';

const LOOKUP_MS = 5000;

export type Environment = Readonly<Record<string, string>>;

async function busAddress(env: Environment, signal: AbortSignal): Promise<string> {
  if (env.AT_SPI_BUS_ADDRESS) return env.AT_SPI_BUS_ADDRESS;
  if (!env.DBUS_SESSION_BUS_ADDRESS) {
    throw new UserError(
      "There is no session bus to find applications on. Pass DBUS_SESSION_BUS_ADDRESS in the MCP host's settings.",
    );
  }
  const session = await Link.open(env.DBUS_SESSION_BUS_ADDRESS, signal);
  const timer = setTimeout(() => session.close(), LOOKUP_MS);
  const [address] = (await session.call(LAUNCHER, GetAddress)) ?? [];
  clearTimeout(timer);
  session.close();
  if (!address) throw new UserError('The desktop has no accessibility bus. Install at-spi2-core and log in again.');
  return address;
}

/** A new connection to the accessibility bus, which closes when `signal` aborts. */
export const openBus = async (env: Environment, signal: AbortSignal): Promise<Link> =>
  Link.open(await busAddress(env, signal), signal);

/** The applications met on one connection. Their names mean nothing on the next. */
export class Bus {
  readonly #peers = new Map<string, Peer>();

  constructor(
    readonly link: Link,
    readonly isWayland: boolean,
    readonly epoch: number,
  ) {
    void link.closed.then(() => this.keepOnly([]));
  }

  peer(name: string): Peer {
    const peer = this.#peers.get(name) ?? new Peer(this.link, name);
    this.#peers.set(name, peer);
    return peer;
  }

  keepOnly(names: readonly string[]): void {
    for (const [name, peer] of this.#peers) {
      if (names.includes(name)) continue;
      peer.close();
      this.#peers.delete(name);
    }
  }
}

/** Counted for the whole process, since refs outlast a move to another desktop. */
let epoch = 0;

/** Gives the kept connection, and makes another when that has closed. */
export function keptBus(env: Environment, lifetime: AbortSignal): () => Promise<Bus> {
  let kept: Promise<Bus> | undefined;
  const forget = () => {
    kept = undefined;
  };
  setMaxListeners(0, lifetime);
  return () => {
    if (!kept) {
      kept = openBus(env, lifetime).then((link) => new Bus(link, Boolean(env.WAYLAND_DISPLAY), ++epoch));
      void kept.then((bus) => bus.link.closed).then(forget, forget);
    }
    return kept;
  };
}
