// What no command in bubblewrap may read, whatever its profile: the gateway's own files, and the keys to other machines.
import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Config, HostConfig } from '../../config/types.ts';
import { isBackupOf, isRotatedCopy } from '../../linux/files/own/list.ts';
import { ownHomes } from '../../linux/files/private-files.ts';
import { configFilesOf } from '../../linux/files/sandbox-paths.ts';
import { expandHome } from '../../support/paths.ts';

const MAX_INCLUDE_DEPTH = 16;
const SSH_SETTING = /^[ \t]*(IdentityFile|Include)(?:[ \t]*=[ \t]*|[ \t]+)(.*)$/gim;

function orNothing<Item>(list: () => Item[]): Item[] {
  try {
    return list();
  } catch {
    return []; // What the gateway cannot read, a command with its user cannot either.
  }
}

/** The files that a path in ssh's config can stand for. A token such as `%h` stands for any text. */
function filesFor(written: string, folder: string): string[] {
  const filled = expandHome(written)
    .replaceAll('%d', homedir())
    .replace(/\$\{(\w+)\}/g, (_, name) => process.env[name] ?? '');
  const pattern = resolve(folder, filled.replace(/%[a-zA-Z]/g, '*'));
  return /[*?]/.test(pattern) ? globSync(pattern, { absolute: true, dot: true, cwd: '/' }) : [pattern];
}

/** The keys that an ssh config and its includes name, for an ssh that starts in `cwd`. */
function keysNamedIn(file: string, cwd = process.cwd(), depth = 0): string[] {
  const settings =
    depth < MAX_INCLUDE_DEPTH ? orNothing(() => [...readFileSync(file, 'utf8').matchAll(SSH_SETTING)]) : [];
  return settings.flatMap(([, keyword = '', value = '']) => {
    const words = (value.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replaceAll('"', ''));
    if (/^IdentityFile$/i.test(keyword)) return filesFor(words[0] ?? '', cwd);
    const folder = file.startsWith('/etc/ssh/') ? '/etc/ssh' : join(homedir(), '.ssh');
    return words.flatMap((word) => filesFor(word, folder)).flatMap((included) => keysNamedIn(included, cwd, depth + 1));
  });
}

/** The keys that an inventory names for a host, by its own variable or among ssh's options. */
function keysOf({ identityFile, sshArguments }: HostConfig): string[] {
  const { first = [], last = [], folder = '/' } = sshArguments ?? {};
  const inOptions = [...[...first, ...last].join('\n').matchAll(/(?:^-i\n?|IdentityFile[= ]+"?)([^"\n]+)/gim)];
  return [identityFile ?? [], inOptions.map(([, path = '']) => path)].flat().flatMap((path) => filesFor(path, folder));
}

/** The ssh configs that an inventory names with -F. */
function configsOf({ sshArguments }: HostConfig): string[] {
  const words = [...(sshArguments?.first ?? []), ...(sshArguments?.last ?? [])];
  return words.filter((_, index) => words[index - 1] === '-F');
}

function sshPaths({ fleet }: Config, hosts: readonly HostConfig[], write: readonly string[]): string[] {
  const folders = ownHomes().map((home) => join(home, '.ssh'));
  // A profile that names the folder asks for the user's keys. Those of the gateway's hosts it never gets.
  if (!fleet && write.some((path) => folders.includes(expandHome(path)))) return [];
  const [inventory, ssh] = [fleet?.inventory?.file, fleet?.ssh];
  const configs = [...folders.map((folder) => join(folder, 'config')), ...(fleet ? ['/etc/ssh/ssh_config'] : [])];
  const project = fleet?.inventory?.folder;
  const withVariables = inventory && project ? [dirname(inventory), project] : [];
  const variables = withVariables.flatMap((folder) => [join(folder, 'group_vars'), join(folder, 'host_vars')]);
  configs.push(...new Set(hosts.flatMap(configsOf)));
  return [
    ...folders,
    ...[ssh?.configFile ?? [], configs].flat().flatMap((file) => keysNamedIn(file, project)),
    ...[ssh?.configFile ?? [], inventory ?? [], variables].flat(),
    ...hosts.flatMap(keysOf),
  ];
}

/** `file`, and the copies of it that lie beside it. */
function withCopies(file: string, isCopy: (file: string, path: string) => boolean): string[] {
  const beside = orNothing(() => readdirSync(dirname(file))).map((name) => join(dirname(file), name));
  return [file, ...beside.filter((path) => isCopy(file, path))];
}

/** As the disk stands now. `write` is the profile's. */
export function secretPaths(config: Config, hosts: readonly HostConfig[], write: readonly string[] = []): string[] {
  const { stateDir, audit, inputs } = config;
  const { XDG_RUNTIME_DIR, SSH_AUTH_SOCK } = process.env;
  return [
    stateDir,
    ...[...configFilesOf(config), ...inputs.tokenFiles].flatMap((file) => withCopies(file, isBackupOf)),
    ...(audit?.file ? withCopies(audit.file, isRotatedCopy) : []),
    ...sshPaths(config, hosts, write),
    ...[XDG_RUNTIME_DIR, SSH_AUTH_SOCK].flatMap((path) => path || []),
  ];
}
