import type { Config, FleetConfig } from '../config/types.ts';
import type { Fleet } from './fleet.ts';
import type { LocalHost } from './local/host.ts';

/** The places where this gateway runs commands. It lasts across reloads. */
export class Hosts {
  readonly #fleets = new WeakMap<FleetConfig, Fleet>();

  constructor(readonly local: LocalHost) {}

  /** The other machines that a config names. Nothing if it names none. */
  fleetOf({ fleet }: Config): Fleet | undefined {
    return fleet && this.#fleets.get(fleet);
  }

  addFleet(fleet: Fleet): void {
    if (fleet.config.fleet) this.#fleets.set(fleet.config.fleet, fleet);
  }

  close(): Promise<void> {
    return this.local.close();
  }
}
