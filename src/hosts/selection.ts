// Which hosts a list of names, groups and globs stands for, and which of them a caller may use.
import { shown } from '../catalog/arguments.ts';
import type { Caller } from '../catalog/context.ts';
import { matcher } from '../catalog/roles.ts';
import type { Config, HostConfig, RoleConfig } from '../config/types.ts';
import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/nearest.ts';
import { shortened } from '../support/quoting.ts';

const MAX_GLOBS = 50;
const MAX_HINT_LENGTH = 300;

/** Every host is in the group "all". */
const namesOf = ({ name, groups }: HostConfig) => [name, ...groups, 'all'];

const isGlob = (pattern: string) => /[*?]/.test(pattern);

/** Ansible's exclusions, intersections, regular expressions, subscripts and lists with colons. */
export const isUnsupported = (pattern: string) => /^[!&~]|[[\]]|:/.test(pattern);

/** The hosts of one pattern, in the order that an inventory gives them, or else in that of `hosts`. */
function matching(hosts: readonly HostConfig[], pattern: string): readonly HostConfig[] {
  if (pattern === 'all' || pattern === '*') return hosts;
  const isMatch = isGlob(pattern) ? matcher([pattern]) : (name: string) => name === pattern;
  const ranked = hosts.flatMap((host) => {
    // "a*" is not meant to find every host through "all". But a glob does find a group whose name a host has taken.
    const shadowed = isGlob(pattern) ? [...(host.ranks?.keys() ?? [])] : [];
    const names = [host.name, ...host.groups, ...shadowed].filter(isMatch);
    const rank = Math.min(...names.map((name) => host.ranks?.get(name) ?? Number.MAX_SAFE_INTEGER));
    return names.length > 0 ? { host, rank } : [];
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ host }) => host);
}

/** In the order of `patterns`. */
export function select(hosts: readonly HostConfig[], patterns: readonly string[]): HostConfig[] {
  return [...new Set(patterns.flatMap((pattern) => matching(hosts, pattern)))];
}

/** A pattern that is not supported gets no suggestion: the nearest name would stand for more hosts than were meant. */
export function hintFor(pattern: string, hosts: readonly HostConfig[]): string {
  if (pattern.startsWith('!')) return ' Hosts cannot be excluded; name the ones that you want.';
  if (isUnsupported(pattern)) return ' That kind of pattern is not supported; name the hosts that you want.';
  const names = [...new Set(hosts.flatMap(namesOf))];
  return didYouMean(pattern, names) || ` There are: ${shortened(names.join(', '), MAX_HINT_LENGTH)}.`;
}

/**
 * Gives those of a tool's hosts that a caller may use. A role's hosts hold for that role's tools only: reading
 * everywhere and restarting in staging do not add up to restarting everywhere.
 */
export function allowedHosts(tool: string, hosts: readonly HostConfig[], currentRoles: () => Config['roles']) {
  const granted = new WeakMap<RoleConfig, ReadonlySet<HostConfig>>();
  function grantedBy(role: RoleConfig): ReadonlySet<HostConfig> {
    const chosen = granted.get(role) ?? new Set(matcher(role.tools)(tool) ? select(hosts, role.hosts ?? []) : []);
    granted.set(role, chosen);
    return chosen;
  }
  return (caller: Caller): readonly HostConfig[] => {
    const roles = currentRoles();
    if (!roles || caller.via === 'local') return hosts;
    const held = Object.entries(roles).flatMap(([name, role]) => (caller.roles.includes(name) ? grantedBy(role) : []));
    return hosts.filter((host) => held.some((chosen) => chosen.has(host)));
  };
}

/**
 * The hosts that the argument `host` names, in the order named. One that is not allowed reads as one that is not there.
 * `whenUnknown` follows such a name in the error.
 */
export function resolveArgument(
  text: string,
  allowed: readonly HostConfig[],
  whenUnknown = 'is no host or group that this tool can run on. Nothing was run.',
): HostConfig[] {
  if (allowed.length === 0) throw new UserError('Your roles allow this tool on no host. Nothing was run.');
  const patterns = [...new Set(text.split(/[\s,]+/).filter(Boolean))];
  if (patterns.length === 0) throw new UserError(`"host" is empty.${hintFor('', allowed)}`);
  if (patterns.filter(isGlob).length > MAX_GLOBS) throw new UserError(`"host" can have at most ${MAX_GLOBS} globs.`);
  const chosen = patterns.flatMap((pattern) => {
    const found = matching(allowed, pattern);
    if (found.length > 0) return found;
    throw new UserError(`${shown(pattern)} ${whenUnknown}${hintFor(pattern, allowed)}`);
  });
  return [...new Set(chosen)];
}
