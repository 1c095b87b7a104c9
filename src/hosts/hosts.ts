import type { Config } from '../config/types.ts';
import type { Fleet } from './fleet.ts';
import type { LocalHost } from './local/host.ts';

/** The places where this gateway runs commands. It lasts across reloads. */
export class Hosts {
  readonly #fleets = new WeakMap<Config, Fleet>();

  constructor(readonly local: LocalHost) {}

  /** The other machines that a config names. Nothing if it names none. */
  fleetOf(config: Config): Fleet | undefined {
    return this.#fleets.get(config);
  }

  addFleet(fleet: Fleet): void {
    this.#fleets.set(fleet.config, fleet);
  }

  close(): Promise<void> {
    return this.local.close();
  }
}
