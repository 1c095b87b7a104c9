// Loaded only for a config that has hosts.
import { listHostsTool } from '../builtins/list-hosts.ts';
import type { ToolsetServices } from '../builtins/toolset.ts';
import type { Tool } from '../catalog/tool.ts';
import { errorAt, warningAt } from '../config/diagnostics.ts';
import type {
  Config,
  Diagnostic,
  FleetConfig,
  HostConfig,
  Origin,
  Placement,
  ProfileConfig,
  ToolConfig,
} from '../config/types.ts';
import { readInventory } from '../hosts/ansible/inventory.ts';
import { Fleet } from '../hosts/fleet.ts';
import { hintFor, isUnsupported, select } from '../hosts/selection.ts';
import { ConnectionPool } from '../hosts/ssh/connection-pool.ts';
import { UserError } from '../support/errors.ts';

type Entry = Placement & { readonly origin: Origin; readonly profile?: string };

/** For a host in both the config and the inventory, the config's settings win and the groups are combined. */
async function allHosts(
  fleet: FleetConfig,
  { runner }: ToolsetServices,
  diagnostics: Diagnostic[],
): Promise<HostConfig[]> {
  const hosts = new Map<string, HostConfig>();
  const names = new Set(fleet.hosts.map(({ name }) => name));
  const place = () => fleet.origin.locate(['inventory', 'ansible']);
  try {
    const inventory = fleet.inventory && (await readInventory(fleet.inventory, runner));
    for (const name of inventory?.names ?? []) names.add(name);
    for (const host of inventory?.hosts ?? []) hosts.set(host.name, host);
    for (const warning of new Set(inventory?.warnings)) diagnostics.push(warningAt(place(), warning));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    diagnostics.push(errorAt(place(), error.message));
  }
  for (const host of fleet.hosts) {
    const listed = hosts.get(host.name);
    hosts.set(host.name, { ...listed, ...host, groups: [...new Set([...(listed?.groups ?? []), ...host.groups])] });
  }
  // As in Ansible, a name that both a host and a group have means the host.
  return [...hosts.values()].map((host) => ({ ...host, groups: host.groups.filter((group) => !names.has(group)) }));
}

/** Nothing of ours runs on a host that could confine a command, so a profile there can only change the user. */
function unenforceable(profile: ProfileConfig | undefined): string[] {
  if (!profile) return [];
  const { origin, name, user, network, deniesNetwork, ...rights } = profile;
  const keys = Object.entries(rights).flatMap(([key, value]) => ([value ?? []].flat().length > 0 ? key : []));
  return deniesNetwork ? ['network', ...keys] : keys;
}

function checkEntry(
  { hosts: patterns = [], origin, profile }: Entry,
  config: Config,
  hosts: readonly HostConfig[],
): Diagnostic[] {
  const problems = patterns.flatMap((pattern, index) => {
    if (!pattern || select(hosts, [pattern]).length > 0) return [];
    // An inventory's group may be empty today.
    const report = config.fleet?.inventory && !isUnsupported(pattern) ? warningAt : errorAt;
    return report(origin.locate(['hosts', index]), `"${pattern}" is no host or group.${hintFor(pattern, hosts)}`);
  });
  const keys = unenforceable(profile === undefined ? undefined : config.profiles?.[profile]);
  const message = `profile "${profile}" has ${keys.map((key) => `"${key}"`).join(' and ')}, which cannot be enforced on another host; use a profile with only "user"`;
  return keys.length > 0 ? [...problems, errorAt(origin.locate(['profile']), message)] : problems;
}

/** A mistyped group would leave its hosts unguarded. */
function checkConfirmWhen(
  { confirmWhen, hosts: placement, origin }: ToolConfig,
  hosts: readonly HostConfig[],
): Diagnostic[] {
  const patterns = (placement && confirmWhen?.host) ?? [];
  return patterns.map(String).flatMap((pattern, index) => {
    if (select(hosts, [pattern]).length > 0) return [];
    return errorAt(
      origin.locate(['confirmWhen', 'host', index]),
      `"${pattern}" is no host or group.${hintFor(pattern, hosts)}`,
    );
  });
}

function checkRoles({ roles = {} }: Config, { origin }: FleetConfig, hosts: readonly HostConfig[]): Diagnostic[] {
  return Object.entries(roles).flatMap(([name, role]) =>
    (role.hosts ?? []).flatMap((pattern, index) => {
      if (!pattern || select(hosts, [pattern]).length > 0) return [];
      // Passing over an exclusion would grant more than was meant.
      return (isUnsupported(pattern) ? errorAt : warningAt)(
        origin.locate(['roles', name, 'hosts', index]),
        `"${pattern}" is no host or group.${hintFor(pattern, hosts)}`,
      );
    }),
  );
}

/** Reads the inventory, and checks all that names a host. Nothing connects. */
export async function openFleet(
  config: Config,
  fleet: FleetConfig,
  services: ToolsetServices,
  diagnostics: Diagnostic[],
): Promise<Fleet> {
  const hosts = await allHosts(fleet, services, diagnostics);
  const entries: Entry[] = [...config.tools, ...Object.values(config.builtins)];
  diagnostics.push(...entries.filter((entry) => entry.hosts).flatMap((entry) => checkEntry(entry, config, hosts)));
  diagnostics.push(...config.tools.flatMap((tool) => checkConfirmWhen(tool, hosts)));
  diagnostics.push(...checkRoles(config, fleet, hosts));
  const pool = services.drivers.one(ConnectionPool, () => new ConnectionPool(fleet.ssh, config.limits));
  return new Fleet(config, hosts, fleet.ssh, pool);
}

/** Makes the fleet known to the tools that are compiled next, and gives the built-in tools that come with it. */
export async function serveFleet(
  config: Config,
  settings: FleetConfig,
  services: ToolsetServices,
  diagnostics: Diagnostic[],
): Promise<Tool[]> {
  const fleet = await openFleet(config, settings, services, diagnostics);
  services.hosts.addFleet(fleet);
  return [listHostsTool(fleet)];
}
