// Finds the job of a task that another gateway left, by the kind of its handle. A new kind of host gets a line here.

import type { ToolsetServices } from '../builtins/toolset.ts';
import type { Handle, Job, TaskName } from '../catalog/job.ts';
import type { Config } from '../config/types.ts';
import { CommandJob } from '../hosts/command-job.ts';
import type { OutputStore } from '../state/stores.ts';
import { UserError } from '../support/errors.ts';

interface Kind {
  /** Absent where it does not depend on the config. */
  canAttach?(handle: Handle): boolean;
  attach(handle: Handle, task: TaskName): Job | Promise<Job>;
}

export function jobFinder(services: ToolsetServices, output: OutputStore, config: () => Config) {
  const { hosts } = services;
  const fleet = () => hosts.fleetOf(config());
  const kinds: Record<string, Kind> = {
    local: { attach: (handle, task) => CommandJob.attach(hosts.local, handle, task) },
    worker: {
      attach: async (handle, task) =>
        (await import('./profiles/profiles.ts')).workersOf(services).attach(handle, task, output),
    },
    hosts: {
      canAttach: (handle) => fleet()?.hasHostsOf(handle) === true,
      attach(handle, task) {
        const job = fleet()?.attach(handle, task, ({ id, caller }, after) => output.write(id, caller, after));
        if (!job) throw new UserError("It ran on another host, and this gateway's config has no hosts.");
        return job;
      },
    },
  };
  return {
    canAttach(handle: Handle): boolean {
      const kind = kinds[handle.kind];
      return kind !== undefined && (kind.canAttach?.(handle) ?? true);
    },
    async attach(handle: Handle, task: TaskName): Promise<Job> {
      const kind = kinds[handle.kind];
      if (!kind) throw new UserError(`This sysgate knows no ${handle.kind} hosts.`);
      return kind.attach(handle, task);
    },
  };
}
