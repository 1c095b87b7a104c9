import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';

const USUAL_FOLDERS = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];
/** NixOS keeps its programs here. The set-user-ID ones, such as sudo, work only through the first. */
const NIXOS_FOLDERS = ['/run/wrappers/bin', '/run/current-system/sw/bin'];

export const STANDARD_PATH = [...USUAL_FOLDERS, ...NIXOS_FOLDERS.filter((folder) => existsSync(folder))].join(':');

/** The same for another machine, which may be NixOS though this one is not. */
export const PATH_ON_HOSTS = [...USUAL_FOLDERS, ...NIXOS_FOLDERS].join(':');

/** A standard PATH, a UTF-8 locale, and those of the gateway's own variables that are named. */
export function cleanEnvironment(inherited: readonly string[] = []): Record<string, string> {
  const env: Record<string, string> = { PATH: STANDARD_PATH, LANG: 'C.UTF-8' };
  for (const name of inherited) {
    const value = process.env[name];
    if (value !== undefined) env[name] = value;
  }
  return env;
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findProgram(name: string, searchPath = STANDARD_PATH): string | undefined {
  const folders = name.includes('/') ? ['/'] : searchPath.split(':').filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}
