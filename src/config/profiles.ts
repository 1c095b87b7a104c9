import { dirname, normalize } from 'node:path';
import { didYouMean } from '../support/nearest.ts';
import { CAPABILITIES } from './capabilities.ts';
import { errorAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import { absolutePath } from './paths.ts';
import type { Config, Diagnostic, Origin, ProfileConfig } from './types.ts';
import type { WrittenProfile } from './written.ts';

/** The profile of all that names none. */
export const DEFAULT_PROFILE = 'default';

/** Under an install, shell_read has a worker of its own by this name. */
export const READING_PROFILE = 'shell-read';

/** The entry that decides where shell_read runs. Nothing where it is not served. */
export function readingEntry({ builtins: { shell } }: Pick<Config, 'builtins'>): Config['builtins']['shell'] {
  return shell?.options.read && !shell.hosts ? { ...shell, profile: READING_PROFILE } : undefined;
}

/** The toolsets that take a profile. The others act on a person's desktop, as that person. */
export const PROFILED_TOOLSETS = ['systemd', 'shell', 'files'] as const;

/** Less than this is most likely a size that lost its unit. */
const MIN_MEMORY_BYTES = 16 * 1024 * 1024;

/** Bytes for a size that has met the schema's pattern. As in systemd, K is 1024. */
function bytesOf(size: string): number {
  const power = ' KMGT'.indexOf(/[KMGT]/i.exec(size)?.[0].toUpperCase() ?? ' ');
  return Math.floor(Number.parseFloat(size) * 1024 ** power);
}

function buildProfile(name: string, written: WrittenProfile, origin: Origin, diagnostics: Diagnostic[]): ProfileConfig {
  const fail = (path: (string | number)[], message: string) => diagnostics.push(errorAt(origin.locate(path), message));
  // An item that broke the schema is undefined.
  const sound = (items: readonly string[] = []) => items.filter(Boolean);
  const resolvePath = (path: string) =>
    /^~(\/|$)/.test(path) ? normalize(path).replace(/\/$/, '') : absolutePath(origin.directory, path);

  const capabilities = sound(written.capabilities).map((text, index) => {
    const capability = text.toUpperCase().replace(/^(CAP_)?/, 'CAP_');
    if (!CAPABILITIES.includes(capability)) {
      const hint = didYouMean(capability, CAPABILITIES) || ' "man 7 capabilities" lists them.';
      fail(['capabilities', index], `there is no capability ${JSON.stringify(text)}.${hint}`);
    }
    return capability;
  });
  const memoryMax = written.memoryMax === undefined ? undefined : bytesOf(written.memoryMax);
  if (memoryMax !== undefined && memoryMax < MIN_MEMORY_BYTES) {
    fail(['memoryMax'], '"memoryMax" is too small for a command to start; write at least 16M');
  }
  return {
    ...written,
    origin,
    name,
    groups: sound(written.groups),
    capabilities,
    network: written.network ?? false,
    ...(written.network === false && { deniesNetwork: true }),
    write: sound(written.write).map(resolvePath),
    hide: sound(written.hide).map(resolvePath),
    memoryMax,
  };
}

export function resolveProfiles({ tree, data }: ConfigFile, diagnostics: Diagnostic[]): Config['profiles'] {
  const directory = dirname(tree.source.file);
  const profiles = Object.entries(data.spec?.profiles ?? {}).map(([name, written]) => {
    const origin: Origin = { directory, locate: (below) => tree.locate(['spec', 'profiles', name, ...below]) };
    return [name, buildProfile(name, written, origin, diagnostics)];
  });
  return Object.fromEntries(profiles);
}

/** An error for each tool, resource, server and toolset that names a profile which is not defined. */
export function unknownProfiles({ profiles, tools, resources, builtins, mcpServers = [] }: Config): Diagnostic[] {
  const known = Object.keys(profiles);
  return [...tools, ...resources, ...mcpServers, ...Object.values(builtins)].flatMap(({ profile, origin }) => {
    if (profile === undefined || known.includes(profile)) return [];
    const hint = didYouMean(profile, known) || ' Define it under "profiles:" in the main config file.';
    return errorAt(origin.locate(['profile']), `there is no profile ${JSON.stringify(profile)}.${hint}`);
  });
}

/** `user: root` brings every capability, unless the profile lists some. */
export const isFullRoot = ({ user, capabilities }: ProfileConfig): boolean =>
  user === 'root' && capabilities.length === 0;
