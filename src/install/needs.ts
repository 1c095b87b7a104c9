// What a config asks of the units. When any of it changes, `sysgate install` has to run again.
import { readFileSync } from 'node:fs';
import { DEFAULT_PROFILE, READING_PROFILE, readingEntry } from '../config/profiles.ts';
import type { Config, ProfileConfig, ToolConfig } from '../config/types.ts';
import { digestOf } from '../support/digest.ts';

/** For a config that has no `default` profile. */
const UNWRITTEN_DEFAULT: ProfileConfig = {
  name: DEFAULT_PROFILE,
  groups: ['systemd-journal'],
  capabilities: [],
  network: false,
  write: ['/tmp'],
  hide: [],
  origin: { directory: '/', locate: () => ({ file: '', line: 1, column: 1, length: 0, sourceLine: '' }) },
};

/**
 * The worker of shell_read is root only to build that tool's sandbox and to stop its commands, which run as nobody. They get the
 * groups for logs, and the groups and `hide` of the shell toolset's own profile.
 */
function readingProfile({ groups, hide, origin }: ProfileConfig): ProfileConfig {
  const hasAdm = /^adm:/m.test(readFileSync('/etc/group', 'utf8'));
  return {
    ...{ name: READING_PROFILE, user: 'root', network: false, write: [], origin },
    capabilities: ['CAP_SYS_ADMIN', 'CAP_SETUID', 'CAP_SETGID', 'CAP_SETPCAP', 'CAP_KILL'],
    groups: [...new Set(['systemd-journal', ...(hasAdm ? ['adm'] : []), ...groups])],
    hide: [...new Set(hide.flatMap((path) => (path.startsWith('~') ? ['/home', '/root'] : path)))],
  };
}

/** The profiles that get a worker: those of the config, and one for all that names none. */
export function workerProfiles({
  profiles,
  tools,
  resources,
  builtins,
  mcpServers = [],
}: Config): Readonly<Record<string, ProfileConfig>> {
  const entries: Pick<ToolConfig, 'profile' | 'hosts'>[] = [
    ...tools,
    ...resources,
    ...mcpServers,
    ...Object.values(builtins),
  ];
  // Its user need not exist on this machine.
  const isOnlyForHosts = (name: string) => {
    const users = entries.filter(({ profile }) => profile === name);
    return name !== DEFAULT_PROFILE && users.length > 0 && users.every(({ hosts }) => hosts);
  };
  const local = Object.entries(profiles).filter(([name]) => !isOnlyForHosts(name));
  const ofShell = profiles[builtins.shell?.profile ?? DEFAULT_PROFILE] ?? UNWRITTEN_DEFAULT;
  const reading = readingEntry({ builtins }) && { [READING_PROFILE]: readingProfile(ofShell) };
  return { [DEFAULT_PROFILE]: UNWRITTEN_DEFAULT, ...reading, ...Object.fromEntries(local) };
}

/** The settings besides profiles that the units depend on. */
export interface Surroundings {
  readonly stateDir: string;
  readonly tmpDir?: string;
  readonly auditFile?: string;
  readonly secretFiles: readonly string[];
  /** Whether the gateway itself makes connections. */
  readonly gatewayConnects: boolean;
  readonly usesSsh: boolean;
}

export function surroundingsOf(config: Config): Surroundings {
  const { stateDir, tmpDir, audit, inputs, auth, fleet, store, mcpServers = [] } = config;
  const checksJwts = typeof auth === 'object' && auth.jwt !== undefined;
  return {
    stateDir,
    tmpDir,
    auditFile: audit?.file,
    // Only the service knows these paths, and all of that folder is hidden anyway.
    secretFiles: inputs.tokenFiles.filter((file) => !file.startsWith('/run/credentials/')),
    gatewayConnects: fleet !== undefined || store !== undefined || checksJwts || mcpServers.some(({ url }) => url),
    usesSsh: fleet !== undefined,
  };
}

export function rightsDigest(profile: ProfileConfig): string {
  const { user, groups, capabilities, network, write, hide, memoryMax, maxProcesses } = profile;
  return digestOf([user, groups, capabilities, network, write, hide, memoryMax, maxProcesses]);
}
