import { UserError } from '../../support/errors.ts';
import type { Bus } from './bus.ts';
import { type LATE, within } from './deadline.ts';
import type { Link } from './link.ts';
import type { Peer, Route, Toolkit } from './peer.ts';
import { ATSPI, GetProperty, type Method } from './protocol.ts';
import { watchStarvation } from './starvation.ts';
import type { Address } from './types.ts';

export const BUS_LOST = 'The accessibility bus closed. Try again, starting with a new snapshot.';

/** The questions put to one application under one deadline. An answer is missing where it refuses or has gone. */
export class Visit {
  readonly toolkit: Toolkit;
  readonly #link: Link;

  constructor(
    readonly bus: Bus,
    readonly peer: Peer,
    readonly route: Route,
    private readonly over: AbortSignal,
  ) {
    this.toolkit = route.toolkit;
    this.#link = route.link;
  }

  askAll<T>(to: Address, method: Method<T>, ...values: unknown[]): Promise<T | undefined> {
    if (this.over.aborted) return Promise.reject(this.over.reason);
    // A tree can embed that of another process, as a browser's does.
    return (to.bus === this.peer.root.bus ? this.#link : this.bus.link).call(to, method, ...values);
  }

  ask<T>(to: Address, method: Method<[T]>, ...values: unknown[]): Promise<T | undefined> {
    return this.askAll(to, method, ...values).then((reply) => reply?.[0]);
  }

  /** Without waiting for a reply. Calls are handled in order, so the next one sees the effect. */
  tell(to: Address, method: Method<unknown>, ...values: unknown[]): void {
    this.askAll(to, method, ...values).catch(() => {});
  }

  property(of: Address, owner: string, name: string): Promise<unknown> {
    return this.ask(of, GetProperty, ATSPI + owner, name);
  }

  async number(of: Address, owner: string, name: string): Promise<number | undefined> {
    const value = await this.property(of, owner, name);
    return typeof value === 'number' ? value : undefined;
  }

  async name(of: Address): Promise<string> {
    const value = await this.property(of, 'Accessible', 'Name');
    return typeof value === 'string' ? value : '';
  }
}

export async function visiting<T>(
  bus: Bus,
  name: string,
  ms: number,
  signal: AbortSignal,
  work: (visit: Visit) => Promise<T>,
): Promise<T | typeof LATE> {
  const peer = bus.peer(name);
  let isAnswered = false;
  async function ask(over: AbortSignal) {
    try {
      return await work(new Visit(bus, peer, await peer.route(over), over));
    } finally {
      isAnswered = true;
    }
  }
  try {
    const result = await within(ms, signal, ask, watchStarvation(peer.pid));
    if (!bus.link.isOpen) throw new UserError(BUS_LOST);
    return result;
  } finally {
    if (!isAnswered) peer.stall();
  }
}
