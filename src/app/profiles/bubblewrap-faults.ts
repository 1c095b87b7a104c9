import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { errorAt, warningAt } from '../../config/diagnostics.ts';
import { leadsInto, realPath } from '../../config/paths.ts';
import type { Config, Diagnostic, ProfileConfig } from '../../config/types.ts';
import { hideFaults } from '../../hosts/profile/mounts.ts';
import { ownFileFaults, scriptFaults } from '../../linux/files/sandbox-paths.ts';
import { isRoot, ownAccount } from '../../support/account.ts';
import { didYouMean } from '../../support/nearest.ts';
import { expandHome } from '../../support/paths.ts';
import { profileOf } from './entries.ts';

const INSTALL =
  'Put the config in /etc/sysgate/sysgate.yaml and run "sudo sysgate install", or take the key out. ' +
  '"sysgate check --as-service" judges it as the service would.';

/** The keys of a profile that bubblewrap cannot enforce, and the paths that it would not find. */
export function profileFaults(profile: ProfileConfig, { inputs }: Config): Diagnostic[] {
  const { name, user, groups, capabilities, maxProcesses, write, origin } = profile;
  const faults: Diagnostic[] = [];
  const added = {
    user: user !== undefined && user !== ownAccount()?.username,
    groups: groups.length > 0,
    capabilities: capabilities.length > 0,
  };
  // Even for root, bubblewrap drops the capabilities that "user: root" promises.
  if (user === 'root') added.user = true;
  for (const [key] of Object.entries(added).filter(([, isSet]) => isSet)) {
    faults.push(
      errorAt(
        origin.locate([key]),
        `profile "${name}": "${key}" adds rights, which only the installed service can do. ${INSTALL}`,
      ),
    );
  }
  if (maxProcesses !== undefined && isRoot()) {
    const message = `profile "${name}": the kernel does not hold root to "maxProcesses". Run sysgate as another user, or use "sysgate install".`;
    faults.push(errorAt(origin.locate(['maxProcesses']), message));
  }
  // unkeptPaths judges the config's own files.
  const otherInputs = inputs.files.filter((file) => ![...inputs.configFiles, ...inputs.tokenFiles].includes(file));
  write.map(expandHome).forEach((path, index) => {
    const warn = (message: string) =>
      faults.push(warningAt(origin.locate(['write', index]), `profile "${name}": ${message}`));
    const input = otherInputs.find((file) => leadsInto(path, file));
    if (!existsSync(path)) warn(`${path} does not exist, so nothing can be written there; create it`);
    else if (input) warn(`${path} holds ${input}, through which a tool could widen its own rights; narrow "write"`);
  });
  return faults;
}

/** What the kernel could not keep hidden from a profile, or read-only for it. It cannot change the folders `frozen`. */
export function unkeptPaths(
  { name, hide, write: written, origin }: ProfileConfig,
  config: Config,
  frozen: readonly string[],
): Diagnostic[] {
  const write = [written, config.tmpDir ?? []].flat().map((path) => realPath(expandHome(path)));
  const view = { write, hide, show: [origin.directory], freeze: [], secrets: [] };
  const at = (key: (string | number)[], fault?: string) =>
    fault ? [errorAt(origin.locate(key), `profile "${name}": ${fault}`)] : [];
  return [
    ...hideFaults(view).flatMap((fault, index) => at(['hide', index], fault)),
    ...ownFileFaults(write, [...hide, ...frozen], config).flatMap((fault) => at(['write'], fault)),
    ...scriptFaults(name, write, config).flatMap((fault) => at(['write'], fault)),
  ];
}

function namesBeside(path: string): string[] {
  try {
    return readdirSync(dirname(path));
  } catch {
    return [];
  }
}

/** A path may well be hidden before it exists, so this warns only where a like name stands beside it. */
export function misspeltHides({ name, hide, origin }: ProfileConfig): Diagnostic[] {
  return hide.map(expandHome).flatMap((path, index) => {
    const hint = existsSync(path) ? '' : didYouMean(basename(path), namesBeside(path));
    const message = `profile "${name}": ${path} does not exist, so it hides nothing.${hint}`;
    return hint ? warningAt(origin.locate(['hide', index]), message) : [];
  });
}

/** The gateway reads a resource's files itself, so it must refuse those that the resource's profile hides. */
export function hiddenResources({ resources, profiles }: Config): Diagnostic[] {
  return resources.flatMap((entry) => {
    const path = entry.directory ?? entry.contentFile;
    const profile = entry.profile === undefined ? undefined : profileOf(entry, profiles);
    const hidden =
      path && profile?.hide.map(expandHome).find((other) => leadsInto(other, path) || leadsInto(path, other));
    const message = `resource "${entry.uri}" would serve files in ${hidden}, which its profile hides; narrow either`;
    return hidden ? errorAt(entry.origin.locate(['profile']), message) : [];
  });
}
