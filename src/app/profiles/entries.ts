import { DEFAULT_PROFILE, PROFILED_TOOLSETS, READING_PROFILE, readingEntry } from '../../config/profiles.ts';
import type { Config, Origin, ProfileConfig } from '../../config/types.ts';
import type { Confined } from '../../declared/confinement.ts';

interface LabelledEntry {
  readonly label: string;
  readonly entry: Confined & { readonly origin: Origin };
}

/** The profile that an entry has on this machine. One that runs on other hosts has none here. */
export function profileOf(entry: Confined, profiles: Config['profiles']): ProfileConfig | undefined {
  const name = entry.profile ?? DEFAULT_PROFILE;
  return !entry.hosts && Object.hasOwn(profiles, name) ? profiles[name] : undefined;
}

/** A resource that only serves files, and names no profile, is read by the gateway itself. */
export const needsConfining = ({ command, profile }: Confined): boolean =>
  command !== undefined || profile !== undefined;

/** The tools, resources, servers and toolsets that a profile can apply to. */
export function localEntries({ tools, resources, builtins, mcpServers = [] }: Config): LabelledEntry[] {
  const toolsets = PROFILED_TOOLSETS.flatMap((name) => {
    const entry = builtins[name];
    return entry ? { label: `the ${name} toolset`, entry } : [];
  });
  const all: LabelledEntry[] = [
    ...tools.map((entry) => ({ label: `tool "${entry.name}"`, entry })),
    ...resources.filter(needsConfining).map((entry) => ({ label: `resource "${entry.uri}"`, entry })),
    ...mcpServers.filter(({ command }) => command).map((entry) => ({ label: `server "${entry.name}"`, entry })),
    ...toolsets,
  ];
  return all.filter(({ entry }) => !entry.hosts);
}

/** The names of the profiles that something on this machine runs with. */
export const usedProfiles = (config: Config): Set<string> =>
  new Set([
    ...localEntries(config).map(({ entry }) => entry.profile ?? DEFAULT_PROFILE),
    ...(readingEntry(config) ? [READING_PROFILE] : []),
  ]);

export const envVarsOf = (entry: Confined, { builtins: { shell } }: Config): readonly string[] =>
  (entry === shell ? shell.options.envVars : entry.envVars) ?? [];
