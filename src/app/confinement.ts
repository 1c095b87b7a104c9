import type { Config, Diagnostic } from '../config/types.ts';
import { type Confinement, UNCONFINED } from '../declared/confinement.ts';
import { isServiceConfig } from '../install/record.ts';
import type { Services } from './services.ts';

/** The code for profiles is loaded only for a config that has some, and for the system service's. */
export async function confine(
  config: Config,
  services: Omit<Services, 'registry'>,
  diagnostics: Diagnostic[],
): Promise<Confinement> {
  const hasProfiles = Object.keys(config.profiles).length > 0;
  if (!hasProfiles && !services.isToBeInstalled && !isServiceConfig(config.file)) return UNCONFINED;
  return (await import('./profiles/profiles.ts')).confinementFor(config, services, diagnostics);
}
