import { oneLineEach, soundlyLoaded } from '../../app/diagnostics.ts';
import { openFleet } from '../../app/fleet.ts';
import { closeServices, toolsetServices } from '../../app/services.ts';
import type { Finding } from '../../builtins/toolset.ts';
import type { HostState } from '../../catalog/host-state.ts';
import { loadConfig } from '../../config/load.ts';
import type { Config, Diagnostic } from '../../config/types.ts';
import type { Fleet } from '../../hosts/fleet.ts';
import { resolveArgument, select } from '../../hosts/selection.ts';
import { UserError } from '../../support/errors.ts';
import { EXIT } from '../exit.ts';
import type { Flags } from '../flags.ts';
import { print, printable, printJson } from '../output.ts';
import { asTheServiceHasIt } from '../service-config.ts';

/** A host is well only if it also lets the login become each user that a profile names for it. */
async function examine(fleet: Fleet, pattern: string): Promise<HostState[]> {
  const { signal } = new AbortController();
  const { tools, builtins, profiles } = fleet.config;
  const entries = [...tools, ...Object.values(builtins)];
  const stateOf = async (host: Fleet['hosts'][number]) => {
    const running = entries.filter(({ hosts = [] }) => select([host], hosts).length > 0);
    const users = new Set([
      undefined,
      ...running.map(({ profile }) => (profile ? profiles?.[profile]?.user : undefined)),
    ]);
    const states: HostState[] = [];
    for (const user of users) {
      states.push(...(await fleet.states([host], signal, user)));
      if (states.at(-1)?.state !== 'ok') return states.slice(-1);
    }
    return states.slice(0, 1);
  };
  const hosts = fleet.hosts.length > 0 ? resolveArgument(pattern, fleet.hosts, 'is no host or group.') : [];
  return (await Promise.all(hosts.map(stateOf))).flat();
}

async function hostStates(config: Config, pattern = 'all'): Promise<HostState[]> {
  if (!config.fleet)
    throw new UserError(`${config.file} has no hosts. Name them under "hosts", or give an "inventory".`);
  const services = toolsetServices(config.limits);
  try {
    const diagnostics: Diagnostic[] = [];
    const fleet = soundlyLoaded(await openFleet(config, config.fleet, services, diagnostics), diagnostics);
    // A host that the inventory leaves out would otherwise be missing with no word.
    for (const warning of oneLineEach(diagnostics)) process.stderr.write(`${printable(warning)}\n`);
    return await examine(fleet, pattern);
  } finally {
    await closeServices(services);
  }
}

/** For `sysgate doctor`. */
export async function hostFindings(config: Config): Promise<Finding[]> {
  const states = await hostStates(config);
  const faults = states.filter(({ state }) => state !== 'ok');
  const findings = faults.map(
    ({ name, reason, fix }): Finding => ({ status: 'missing', message: `${name}: ${reason}`, fix }),
  );
  const reached = `${states.length - faults.length} of ${states.length} hosts can be reached.`;
  return [{ status: faults.length < states.length ? 'ok' : 'missing', message: reached }, ...findings];
}

export async function listHosts(flags: Flags, pattern: string): Promise<void> {
  const { config, diagnostics } = loadConfig(asTheServiceHasIt(flags));
  const states = await hostStates(soundlyLoaded(config, diagnostics), pattern || undefined);
  if (states.some(({ state }) => state !== 'ok')) process.exitCode = EXIT.failed;
  if (flags.json) return printJson({ hosts: states });
  const widthOf = (key: 'name' | 'state') => Math.max(...states.map((host) => host[key].length)) + 2;
  const [nameWidth, stateWidth] = [widthOf('name'), widthOf('state')];
  const lines = states.flatMap(({ name, groups, state, reason, fix }) => [
    `${name.padEnd(nameWidth)}${state.padEnd(stateWidth)}${groups.join(', ')}`.trimEnd(),
    ...(reason ? [`  ${reason}`] : []),
    ...(fix ? [`  fix: ${fix}`] : []),
  ]);
  print(printable(lines.join('\n')));
}
