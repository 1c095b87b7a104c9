import type { Handle, Job, TaskName } from '../catalog/job.ts';
import type { Config } from '../config/types.ts';
import { UserError } from '../support/errors.ts';
import type { Fleet } from './fleet.ts';
import type { LocalHost } from './local/host.ts';

/** Finds the jobs of one kind of handle. It may load its code first. */
type Attach = (handle: Handle, task: TaskName) => Job | Promise<Job>;

/** The places where this gateway runs commands. It lasts across reloads. */
export class Hosts {
  readonly #kinds = new Map<string, Attach>();
  readonly #fleets = new WeakMap<Config, Fleet>();

  constructor(readonly local: LocalHost) {
    this.addKind('local', (handle, task) => local.attach(handle, task));
  }

  /** The other machines that a config names. Nothing if it names none. */
  fleetOf(config: Config): Fleet | undefined {
    return this.#fleets.get(config);
  }

  addFleet(fleet: Fleet): void {
    this.#fleets.set(fleet.config, fleet);
  }

  addKind(kind: string, attach: Attach): void {
    this.#kinds.set(kind, attach);
  }

  async attach(handle: Handle, task: TaskName): Promise<Job> {
    const attach = this.#kinds.get(handle.kind);
    if (!attach) throw new UserError(`This gateway's config has no ${handle.kind} hosts.`);
    return attach(handle, task);
  }

  close(): Promise<void> {
    return this.local.close();
  }
}
