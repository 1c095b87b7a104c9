import { existsSync } from 'node:fs';
import { errorAt } from '../config/diagnostics.ts';
import { realPath } from '../config/paths.ts';
import type { Config, Diagnostic, ProfileConfig } from '../config/types.ts';
import { isWithin } from '../support/paths.ts';
import { GATEWAY_USER } from './layout.ts';
import type { Machine } from './machine.ts';
import { surroundingsOf, workerProfiles } from './needs.ts';
import { gatewayPaths } from './units/mounts.ts';
import type { WorkerPlan } from './units/worker.ts';

/** What `hide: ["~"]` means for a profile that runs as no person. */
const HOME_FOLDERS = ['/home', '/root'];

const isOwnAccount = (name: string) => name === GATEWAY_USER || /^sysgate[-_]/.test(name);

async function canLimitProcesses(machine: Machine): Promise<boolean> {
  if (existsSync('/sys/fs/cgroup/pids')) return true;
  return /\bpids\b/.test((await machine.ask('cat', '/sys/fs/cgroup/cgroup.controllers')) ?? '');
}

async function planWorker(
  profile: ProfileConfig,
  config: Config,
  machine: Machine,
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
  if (user && maxProcesses !== undefined && !(await canLimitProcesses(machine))) {
    fail(['maxProcesses'], 'systemd has no pids controller here, which this needs beside "user"; take out either key');
  }

  const resolve = (key: 'write' | 'hide') =>
    profile[key].flatMap((path, index) => {
      if (!path.startsWith('~')) return realPath(path);
      if (home) return realPath(home + path.slice(1));
      if (key === 'hide' && path === '~') return HOME_FOLDERS;
      if (!user) fail([key, index], 'with no "user", "~" is the home of no one; write the path in full');
      return [];
    });
  const paths = { write: resolve('write'), hide: resolve('hide') };
  const closed = gatewayPaths(surroundingsOf(config));
  for (const path of paths.write) {
    if (config.tmpDir && isWithin(config.tmpDir, path)) continue;
    if (closed.some((own) => isWithin(own, path))) fail(['write'], `${path} is the gateway's, and closed to all tools`);
  }
  return { profile, paths };
}

/** Each profile as its worker would run on this machine. What stands in the way goes to `diagnostics`. */
export function planWorkers(config: Config, machine: Machine, diagnostics: Diagnostic[]): Promise<WorkerPlan[]> {
  const profiles = Object.values(workerProfiles(config));
  return Promise.all(profiles.map((profile) => planWorker(profile, config, machine, diagnostics)));
}
