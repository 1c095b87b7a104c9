import { existsSync } from 'node:fs';
import { SERVICE_CONFIG, takeServiceEnvironment } from '../install/layout.ts';
import { recordFor } from '../install/record.ts';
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
