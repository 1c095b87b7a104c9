import { existsSync } from 'node:fs';
import { SERVICE_CONFIG, takeServiceEnvironment } from '../install/layout.ts';
import { recordFor } from '../install/record.ts';
import { isRoot } from '../support/account.ts';
import type { Flags } from './flags.ts';

/**
 * For a command that judges a config. Where root names none on an installed server, it is the service's, and that one
 * is read as the service reads it.
 */
export function asTheServiceHasIt(flags: Flags): Flags {
  const near = ['sysgate.yaml', 'simple-mcp.yaml'].find((file) => existsSync(file));
  const config = flags.config ?? (process.env.SYSGATE_CONFIG || near || (isRoot() ? SERVICE_CONFIG : undefined));
  if (!config || !recordFor(config)) return flags;
  takeServiceEnvironment();
  return { ...flags, config };
}
