import { Drivers } from '../builtins/drivers.ts';
import type { ToolsetServices } from '../builtins/toolset.ts';
import type { Gateway } from '../calls/gateway.ts';
import type { TaskRegistry } from '../calls/tasks/registry.ts';
import type { Limits } from '../config/limits.ts';
import { Hosts } from '../hosts/hosts.ts';
import { LocalHost } from '../hosts/local/host.ts';
import type { KeeperPlace } from '../hosts/local/keeper-link.ts';
import type { LauncherPool } from '../process/launcher-pool.ts';
import { LocalRunner } from '../process/local-runner.ts';
import type { RunningServers } from './running-servers.ts';

/** The parts that last as long as the process, whatever is reloaded. */
export interface Services extends ToolsetServices {
  readonly registry: TaskRegistry;
  readonly gateway: () => Gateway;
  readonly servers?: RunningServers;
  /** Judge the config as the install that is about to be made will run it. */
  readonly isToBeInstalled?: boolean;
}

/** The means to run commands. Nothing starts before the first one does. */
export function toolsetServices(limits: Limits, keeper?: KeeperPlace, launchers?: LauncherPool): ToolsetServices {
  const runner = new LocalRunner(limits, launchers);
  return { runner, hosts: new Hosts(new LocalHost(runner, keeper)), drivers: new Drivers() };
}

export async function closeServices({ drivers, hosts }: ToolsetServices): Promise<void> {
  await drivers.close();
  await hosts.close();
}
