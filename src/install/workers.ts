import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorAt } from '../config/diagnostics.ts';
import { realPath } from '../config/paths.ts';
import type { Config, Diagnostic, ProfileConfig } from '../config/types.ts';
import { entryAt } from '../linux/files/own/trail.ts';
import {
  configFilesOf,
  ownFileFaults,
  replaceableLinkTo,
  scriptFaults,
  scriptsOfOthers,
} from '../linux/files/sandbox-paths.ts';
import { isWithin, isWithinAny } from '../support/paths.ts';
import { GATEWAY_USER, LOG_FOLDER, SERVICE_CONFIG, STATE_FOLDER } from './layout.ts';
import type { Machine } from './machine.ts';
import { surroundingsOf, workerProfiles } from './needs.ts';
import { gatewayPaths } from './units/mounts.ts';
import type { WorkerPlan } from './units/worker.ts';

/** What `hide: ["~"]` means for a profile that runs as no person. */
const HOME_FOLDERS = ['/home', '/root'];

const isOwnAccount = (name: string) => name === GATEWAY_USER || /^sysgate[-_]/.test(name);

interface MachineFacts extends Pick<Machine, 'homeOf' | 'hasGroup' | 'canLimitProcesses'> {
  /** Its files cannot be looked at. */
  readonly isElsewhere?: boolean;
}

/** For a config that is meant for another machine, which is taken to have all that the config names. */
export const ANY_MACHINE: MachineFacts = {
  isElsewhere: true,
  homeOf: async (user) => `/home/${user}`,
  hasGroup: async () => true,
  canLimitProcesses: async () => true,
};

/** A worker's mounts are made once. Only a folder that exists stays hidden whatever happens to the files in it. */
function hideFault(path: string, write: readonly string[]): string | undefined {
  const link = replaceableLinkTo(path, write);
  if (link) return `a tool could replace the link ${link}; hide ${realPath(path)} instead`;
  const entry = entryAt(realPath(path));
  // The install makes a missing folder of `write`, and those above it.
  if (entry ? entry.isDirectory() : write.some((folder) => isWithin(realPath(path), folder))) return undefined;
  if (!entry) return 'it would show once it is made; create it as a folder, or take it out';
  return `it would show once it is replaced; hide the folder ${dirname(path)} instead, or move it into one of its own`;
}

/** The real paths of the scripts that other tools run, and that lie in the profile's writable folders. */
export function writableScripts(name: string, write: readonly string[], config: Config): string[] {
  // Whoever may write everything can change bash itself.
  if (write.includes('/')) return [];
  const scripts = scriptsOfOthers(name, config)().map(realPath);
  return [...new Set(scripts)].filter((path) => isWithinAny(write, path) && entryAt(path));
}

async function planWorker(
  profile: ProfileConfig,
  config: Config,
  machine: MachineFacts,
  diagnostics: Diagnostic[],
): Promise<WorkerPlan> {
  const { name, user, groups, maxProcesses, origin } = profile;
  const fail = (path: (string | number)[], message: string) =>
    diagnostics.push(errorAt(origin.locate(path), `profile "${name}": ${message}`));

  const home = user && (await machine.homeOf(user));
  if (user && isOwnAccount(user)) fail(['user'], `${user} is one of sysgate's own users; leave "user" out`);
  else if (user && !home) fail(['user'], `there is no user ${user} here; create it, or leave "user" out`);
  for (const [index, group] of groups.entries()) {
    if (isOwnAccount(group)) fail(['groups', index], `${group} is one of sysgate's own groups; take it out`);
    else if (!(await machine.hasGroup(group))) fail(['groups', index], `there is no group ${group} here; create it`);
  }
  if (user && maxProcesses !== undefined && !(await machine.canLimitProcesses())) {
    fail(['maxProcesses'], 'systemd has no pids controller here, which this needs beside "user"; take out either key');
  }

  const inFull = (key: 'write' | 'hide', path: string, index: number): string[] => {
    if (!path.startsWith('~')) return [path];
    if (home) return [home + path.slice(1)];
    if (key === 'hide' && path === '~') return HOME_FOLDERS.filter((folder) => existsSync(folder));
    if (!user) fail([key, index], 'with no "user", "~" is the home of no one; write the path in full');
    return [];
  };
  const write = profile.write.flatMap((path, index) => inFull('write', path, index)).map(realPath);
  const writable = config.tmpDir ? [...write, realPath(config.tmpDir)] : write;
  const hide = profile.hide.flatMap((written, index) =>
    inFull('hide', written, index).map((path) => {
      const fault = !machine.isElsewhere && hideFault(path, writable);
      if (fault) fail(['hide', index], `${path} cannot be kept hidden: ${fault}`);
      return realPath(path);
    }),
  );
  for (const fault of scriptFaults(name, writable, config)) fail(['write'], fault);
  // A first config is checked in a temporary folder.
  const configFiles = configFilesOf(config).map((file) => realPath(file === config.file ? SERVICE_CONFIG : file));
  // Root can leave its sandbox anyway.
  if (user !== 'root' && !machine.isElsewhere) {
    const installed = { ...config, inputs: { ...config.inputs, configFiles } };
    for (const fault of ownFileFaults(writable, [...hide, STATE_FOLDER, LOG_FOLDER], installed)) fail(['write'], fault);
  }
  const paths = { write, hide, configFiles, scripts: writableScripts(name, writable, config) };
  const closed = gatewayPaths(surroundingsOf(config));
  for (const path of paths.write) {
    if (config.tmpDir && isWithin(config.tmpDir, path)) continue;
    if (closed.some((own) => isWithin(own, path))) fail(['write'], `${path} is the gateway's, and closed to all tools`);
  }
  return { profile, paths };
}

/** Each profile as its worker would run on this machine. What stands in the way goes to `diagnostics`. */
export function planWorkers(config: Config, machine: MachineFacts, diagnostics: Diagnostic[]): Promise<WorkerPlan[]> {
  const profiles = Object.values(workerProfiles(config));
  return Promise.all(profiles.map((profile) => planWorker(profile, config, machine, diagnostics)));
}
