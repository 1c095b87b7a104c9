// Many programs load code from the folder that they start in, so commands must not start in one that others can write.
// It is kept out of /tmp where possible, since node and git also search the folders above.
import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { privateFolder } from './private-folder.ts';

let standIn: string | undefined;

export function usualWorkFolder(): string {
  const { XDG_STATE_HOME = '', HOME } = process.env;
  return join(
    isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(HOME || '/nonexistent', '.local/state'),
    'sysgate/work',
  );
}

/** This user's own folder for commands to run in, made if need be. A service with no home gets a temporary one. */
export function workFolder(): string {
  if (standIn && existsSync(standIn)) return privateFolder(standIn, 'Commands cannot run');
  try {
    if (process.env.HOME || process.env.XDG_STATE_HOME) return privateFolder(usualWorkFolder(), 'Commands cannot run');
  } catch {
    // The home folder is read-only, or is not this user's.
  }
  standIn = mkdtempSync(join(tmpdir(), 'sysgate-work-'));
  return standIn;
}
