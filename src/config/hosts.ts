import { existsSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { hostFault } from '../support/host-names.ts';
import { errorAt } from './diagnostics.ts';
import type { ConfigFile } from './file.ts';
import type { Fail } from './parameters.ts';
import { absolutePath } from './paths.ts';
import type { Sources } from './sources.ts';
import type { Config, Diagnostic, FleetConfig, HostConfig, InventoryConfig, Origin, SshConfig } from './types.ts';
import type { WrittenTool } from './written.ts';

const DEFAULT_SSH: SshConfig = {
  connectTimeoutSeconds: 10,
  silenceSeconds: 30,
  idleSeconds: 300,
  maxConnecting: 32,
  maxConnections: 256,
};

function nearestAnsibleConfig(folder: string): string | undefined {
  const file = join(folder, 'ansible.cfg');
  if (existsSync(file)) return file;
  return folder === '/' ? undefined : nearestAnsibleConfig(dirname(folder));
}

/** The ssh config and the vault's password file that an ansible.cfg names. */
function addFilesNamedIn(folder: string, sources: Sources): void {
  let text: string;
  try {
    text = readFileSync(join(folder, 'ansible.cfg'), 'utf8');
  } catch {
    return; // Then Ansible has none either, or says why it cannot read it.
  }
  const named = (pattern: RegExp) => [...text.matchAll(pattern)].map(([, path = '']) => absolutePath(folder, path));
  for (const file of named(/^ssh_\w*args\s*[=:].*-F\s*["']?([^\s"']+)/gm)) sources.addFile(file);
  for (const file of named(/^vault_password_file\s*[=:]\s*(\S+)/gm)) sources.addTokenFile(file);
}

/** What Ansible reads beside an inventory decides as much as the inventory does, so it is part of the config too. */
function inventoryAt(file: string, sources: Sources): InventoryConfig {
  const isFolder = existsSync(`${file}/`);
  const own = isFolder ? file : dirname(file);
  const folder = dirname(nearestAnsibleConfig(own) ?? join(own, 'ansible.cfg'));
  sources.addMatches(folder, 'ansible.cfg');
  addFilesNamedIn(folder, sources);
  if (isFolder) sources.addMatches(own, '**');
  for (const parent of new Set([own, folder])) {
    for (const pattern of ['group_vars/**', 'host_vars/**']) sources.addMatches(parent, pattern);
  }
  return { file, folder };
}

/** The `hosts`, `inventory` and `ssh` of a config, or nothing if it has no hosts. */
export function resolveFleet(
  { tree, data }: ConfigFile,
  sources: Sources,
  diagnostics: Diagnostic[],
): FleetConfig | undefined {
  const { hosts: written, inventory, ssh } = data.spec ?? {};
  if (!written && !inventory) return undefined;
  const directory = dirname(tree.source.file);
  const origin: Origin = { directory, locate: (below) => tree.locate(['spec', ...below]) };

  /** Whoever can write one of these files decides where commands run, so they count as part of the config. */
  function inputFile(name: string | undefined, ...path: string[]): string | undefined {
    if (!name) return undefined;
    const file = absolutePath(directory, name);
    sources.addFile(file);
    if (!existsSync(file)) diagnostics.push(errorAt(origin.locate(path), `${file} does not exist; check the path`));
    return file;
  }

  function isSound(host: HostConfig): boolean {
    const fault = hostFault(host);
    if (fault) diagnostics.push(errorAt(tree.locateKey(['spec', 'hosts', host.name]), fault));
    return !fault;
  }

  const hosts = Object.entries(written ?? {}).map(([name, host]) => ({
    ...host,
    name,
    // An item that broke the schema is undefined.
    groups: host?.groups?.filter(Boolean) ?? [],
  }));
  const inventoryFile = inputFile(inventory?.ansible, 'inventory', 'ansible');
  return {
    origin,
    hosts: hosts.filter(isSound),
    inventory: inventoryFile ? inventoryAt(inventoryFile, sources) : undefined,
    ssh: { ...DEFAULT_SSH, ...ssh, configFile: inputFile(ssh?.configFile, 'ssh', 'configFile') },
  };
}

/** Refuses, in a tool with `hosts`, whatever has a meaning on this machine only. */
export function checkPlacement({ name, hosts, rollout, workingDir, parameters = [] }: WrittenTool, fail: Fail): void {
  if (!hosts) {
    if (rollout) fail(['rollout'], `tool "${name}" has "rollout" but no "hosts"; say where it runs`);
    return;
  }
  const requireAbsolute = (path: string | undefined, ...at: (string | number)[]) => {
    if (path && !isAbsolute(path)) fail(at, `tool "${name}" runs on other hosts; write this path from "/"`);
  };
  requireAbsolute(workingDir, 'workingDir');
  for (const [index, item] of parameters.entries()) {
    const parameter = typeof item === 'string' ? { name: item } : item;
    for (const root of [parameter.under].flat()) requireAbsolute(root, 'parameters', index, 'under');
    if (parameter.name === 'host') {
      fail(['parameters', index], `"hosts" gives tool "${name}" the argument "host"; rename this parameter`);
    }
    if ([parameter.type, parameter.items].some((type) => type === 'tmpFile' || type === 'tmpDir')) {
      const message = `tool "${name}" runs on other hosts, which have no scratch space; use "file" or "directory" with "under"`;
      fail(['parameters', index], message);
    }
  }
}

/** Errors for entries that say where they run, in a config with nowhere to run them. An include relies on its main file. */
export function misplacedEntries({ fleet, tools, builtins, isInclude }: Config): Diagnostic[] {
  return [...tools, ...Object.values(builtins)].flatMap(({ hosts, rollout, origin }) => {
    if (rollout && !hosts) return errorAt(origin.locate(['rollout']), '"rollout" needs "hosts"; say where it runs');
    if (!hosts || fleet || isInclude) return [];
    return errorAt(
      origin.locate(['hosts']),
      'the config has no hosts; name them under "spec.hosts", or give an "inventory"',
    );
  });
}
