// What a config asks of the units. When any of it changes, `sysgate install` has to run again.
import { DEFAULT_PROFILE } from '../config/profiles.ts';
import type { Config, ProfileConfig, ToolConfig } from '../config/types.ts';
import { digestOf } from '../support/digest.ts';
import { packagedPath } from '../support/package.ts';
import { isWithin } from '../support/paths.ts';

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

/** The profiles that get a worker: those of the config, and one for all that names none. */
export function workerProfiles({
  profiles,
  tools,
  resources,
  builtins,
}: Config): Readonly<Record<string, ProfileConfig>> {
  const entries: Pick<ToolConfig, 'profile' | 'hosts'>[] = [...tools, ...resources, ...Object.values(builtins)];
  // Its user need not exist on this machine.
  const isOnlyForHosts = (name: string) => {
    const users = entries.filter(({ profile }) => profile === name);
    return name !== DEFAULT_PROFILE && users.length > 0 && users.every(({ hosts }) => hosts);
  };
  const local = Object.entries(profiles).filter(([name]) => !isOnlyForHosts(name));
  return { [DEFAULT_PROFILE]: UNWRITTEN_DEFAULT, ...Object.fromEntries(local) };
}

/** The files that may hold any tool's `env`. The packs that come with sysgate hold no secret. */
export function configFilesOf({ inputs }: Config): string[] {
  const packs = packagedPath('config/packs');
  return inputs.files.filter((file) => !isWithin(packs, file) && !inputs.tokenFiles.includes(file));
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

export function surroundingsOf({ stateDir, tmpDir, audit, inputs, auth, fleet, store }: Config): Surroundings {
  return {
    stateDir,
    tmpDir,
    auditFile: audit?.file,
    // Only the service knows these paths, and all of that folder is hidden anyway.
    secretFiles: inputs.tokenFiles.filter((file) => !file.startsWith('/run/credentials/')),
    gatewayConnects: fleet !== undefined || store !== undefined || (typeof auth === 'object' && auth.jwt !== undefined),
    usesSsh: fleet !== undefined,
  };
}

export function rightsDigest(profile: ProfileConfig): string {
  const { user, groups, capabilities, network, write, hide, memoryMax, maxProcesses } = profile;
  return digestOf([user, groups, capabilities, network, write, hide, memoryMax, maxProcesses]);
}
