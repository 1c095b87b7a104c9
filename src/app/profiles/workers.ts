import type { Handle, Job, TaskName } from '../../catalog/job.ts';
import { WorkerJob } from '../../hosts/profile/job.ts';
import { renewCopies, WorkerLink } from '../../hosts/profile/link.ts';
import { COPIER_SOCKET, socketOf, unitOf } from '../../install/layout.ts';
import type { OutputStore } from '../../state/stores.ts';

/** The gateway's links to its workers. They last across reloads. */
export class Workers {
  readonly #links = new Map<string, WorkerLink>();
  #renewing: Promise<string> | undefined;

  linkTo(profile: string): WorkerLink {
    const address = { profile, socketPath: socketOf(profile), unit: unitOf(profile, 'service') };
    const link = this.#links.get(profile) ?? new WorkerLink(address, () => this.renew());
    this.#links.set(profile, link);
    return link;
  }

  /** Calls that find their worker's copy stale at the same time share one renewal. */
  renew(): Promise<string> {
    this.#renewing ??= renewCopies(COPIER_SOCKET).finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }

  /** Follows a task that an earlier gateway left in a worker. */
  async attach({ profile }: Handle, { id, caller }: TaskName, output: OutputStore): Promise<Job> {
    const read = await output.read(id, caller);
    const keptBytes = (await read?.(0, 0))?.size ?? 0;
    const link = this.linkTo(String(profile));
    return new WorkerJob({
      link,
      request: { op: 'attach', id, keptBytes },
      keepOutput: () => output.write(id, caller),
    });
  }

  close(): void {
    for (const link of this.#links.values()) link.close();
  }
}
