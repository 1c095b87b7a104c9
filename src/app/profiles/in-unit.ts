import { errorAt } from '../../config/diagnostics.ts';
import type { Config, Diagnostic } from '../../config/types.ts';
import { type Confinement, UNCONFINED } from '../../declared/confinement.ts';
import { wrappedHost } from '../../hosts/profile/wrapped-host.ts';
import type { ServiceByHand } from '../../install/by-hand.ts';
import type { Sandbox } from '../../output/sandbox/sandbox.ts';
import { usedProfiles } from './entries.ts';
import { desktopToolsets, lackingEntries, scriptOf } from './judge.ts';

/** A service that was set up by hand runs every command in its own sandbox, and can enforce no profile. */
export function inUnit(config: Config, service: ServiceByHand, diagnostics: Diagnostic[]): Confinement {
  const { network, write, allowsSudo } = service;
  const user = allowsSudo ? 'root' : undefined;
  const sandbox: Sandbox = { kind: 'unit', name: '', user, network, write, hide: [] };
  const used = usedProfiles(config);
  for (const { name, origin } of Object.values(config.profiles).filter(({ name }) => used.has(name))) {
    const message = `profile "${name}" cannot be enforced in a service that was set up by hand. "sysgate install" gives the steps to one that can.`;
    diagnostics.push(errorAt(origin.locate([]), message));
  }
  diagnostics.push(...lackingEntries(config, () => sandbox), ...desktopToolsets(config, 'warning'));
  // The same config can also be run from a terminal, with no sandbox.
  if (!process.env.INVOCATION_ID) return UNCONFINED;
  return {
    ...UNCONFINED,
    host: (entry, local) => wrappedHost(local, { sandbox, written: scriptOf(entry), wrap: (command) => command }),
  };
}
