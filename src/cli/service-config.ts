import { existsSync } from 'node:fs';
import type { Config, Diagnostic } from '../config/types.ts';
import { SERVICE_CONFIG, takeServiceEnvironment } from '../install/layout.ts';
import { Machine } from '../install/machine.ts';
import { recordFor } from '../install/record.ts';
import { tryStart } from '../install/trial.ts';
import { isSystemdRunning } from '../linux/systemd/manager.ts';
import { isRoot } from '../support/account.ts';
import type { Flags } from './flags.ts';

/**
 * Chooses the config for a command that checks one. If root names none on an installed server, it is the service's
 * config. That one is read with the service's environment.
 */
export function asTheServiceHasIt(flags: Flags): Flags {
  const near = ['sysgate.yaml', 'simple-mcp.yaml'].find((file) => existsSync(file));
  const config = flags.config ?? (process.env.SYSGATE_CONFIG || near || (isRoot() ? SERVICE_CONFIG : undefined));
  if (!config || !recordFor(config)) return flags;
  takeServiceEnvironment();
  return { ...flags, config };
}

/** What would stop the service from starting. Nothing unless `config` is its config and this is root, who can try it. */
export async function serviceStartErrors(config: Config): Promise<Diagnostic[] | undefined> {
  if (!isRoot() || !recordFor(config.file) || !isSystemdRunning()) return undefined;
  const machine = new Machine();
  return tryStart(config, machine).finally(() => machine.close());
}
