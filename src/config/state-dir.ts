import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { isAbsolute, join, parse } from 'node:path';
import { leadsInto, realPath } from './paths.ts';

const HASH_LENGTH = 12;
const MAX_NAME_LENGTH = 40;

/** The folder that systemd made for the service, else one of this config's own under the user's state folder. */
export function defaultStateDir(configFile: string, env: NodeJS.ProcessEnv): string {
  const fromSystemd = env.STATE_DIRECTORY?.split(':').find((folder) => isAbsolute(folder));
  if (fromSystemd) return fromSystemd;
  const { XDG_STATE_HOME = '' } = env;
  const base = isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(env.HOME || homeFolder(), '.local/state');
  const real = realPath(configFile);
  const name = parse(real)
    .name.replace(/[^\w-]/g, '_')
    .slice(0, MAX_NAME_LENGTH);
  return join(base, 'sysgate', `${name}-${createHash('sha256').update(real).digest('hex').slice(0, HASH_LENGTH)}`);
}

function homeFolder(): string {
  try {
    return homedir();
  } catch {
    // A container may run under a user ID that has no account.
    return '/';
  }
}

/** Why the two folders cannot be used together. A model that can write task records could approve its own calls. */
export function overlapOf(stateDir: string, tmpDir: string): string | undefined {
  const risk = 'where a model could answer its own approvals';
  if (leadsInto(tmpDir, stateDir)) {
    return `the state folder ${stateDir} is inside the scratch space, ${risk}; set "stateDir" to a folder outside ${tmpDir}`;
  }
  if (leadsInto(join(stateDir, 'tasks'), tmpDir)) {
    return `the scratch space ${tmpDir} is among the task records, ${risk}; set "tmpDir" to another folder`;
  }
  return undefined;
}
