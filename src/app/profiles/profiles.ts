import type { ToolsetServices } from '../../builtins/toolset.ts';
import type { Config, Diagnostic } from '../../config/types.ts';
import type { Confinement } from '../../declared/confinement.ts';
import { renewCopies } from '../../hosts/profile/link.ts';
import { serviceByHand } from '../../install/by-hand.ts';
import { changeableInputs } from '../../install/copies.ts';
import { COPIER_SOCKET } from '../../install/layout.ts';
import { isServiceConfig, recordFor } from '../../install/record.ts';
import { messageOf } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import type { LiveConfig } from '../live-config.ts';
import type { Services } from '../services.ts';
import { inBubblewraps } from './in-bubblewrap.ts';
import { inUnit } from './in-unit.ts';
import { changesSince, faultsInWorkers, inWorkers, openSince } from './in-workers.ts';
import { ProtectedScripts } from './replaced-scripts.ts';
import { Workers } from './workers.ts';

export const workersOf = ({ drivers }: ToolsetServices): Workers => drivers.one(Workers, () => new Workers());

/** Renews the workers' copies with each config that takes force, so that a later mistake in the file cannot reach them. */
export function keepCopiesFresh(live: LiveConfig, log: Log): void {
  const renew = async () => {
    const faults = await renewCopies(COPIER_SOCKET).catch(messageOf);
    if (faults) log.warn({}, `The workers keep their old copies of the config. ${faults}`);
  };
  live.onReload(renew);
  void renew();
}

/** How this config's profiles are enforced here. What cannot be enforced is an error in `diagnostics`. */
export async function confinementFor(
  config: Config,
  services: Omit<Services, 'registry'>,
  diagnostics: Diagnostic[],
): Promise<Confinement> {
  const record = services.isToBeInstalled ? undefined : recordFor(config.file);
  const scripts = services.drivers.one(ProtectedScripts, () => new ProtectedScripts());
  if (record)
    diagnostics.push(...changeableInputs(config), ...changesSince(record, config), ...openSince(record, config));
  if (record || services.isToBeInstalled) {
    diagnostics.push(...faultsInWorkers(config));
    return scripts.guarding(inWorkers(config, workersOf(services), services.gateway, record), config, record);
  }
  const byHand = isServiceConfig(config.file) ? serviceByHand() : undefined;
  if (byHand) return inUnit(config, byHand, diagnostics);
  return scripts.guarding(await inBubblewraps(config, services.hosts, diagnostics), config);
}
