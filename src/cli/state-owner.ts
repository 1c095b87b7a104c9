import { accessSync, constants, existsSync, lstatSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Config } from '../config/types.ts';
import { codeOf, messageOf, UserError } from '../support/errors.ts';
import { ancestry } from '../support/paths.ts';

/**
 * Makes the state folder the working one; false if there is none. Root then becomes the folder's owner for good, so
 * that nothing planted there can lead it anywhere that the owner could not go. Import all that you need first.
 */
export function enterAsOwner(stateDir: string): boolean {
  try {
    process.chdir(stateDir);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw new UserError(
      `Cannot open the state folder (${messageOf(error)}). Run this as the server's user, or as root.`,
    );
  }
  if (process.geteuid?.() !== 0) return true;
  const { uid, gid } = statSync('.');
  const foreignLink = ancestry(stateDir).find((path) => {
    const stats = lstatSync(path);
    return stats.isSymbolicLink() && stats.uid !== 0 && stats.uid !== uid;
  });
  if (foreignLink) {
    throw new UserError(`${foreignLink} is one user's link to another's folder. Name the real one with --state-dir.`);
  }
  if (uid !== 0) {
    process.setgroups?.([]);
    process.setgid?.(gid);
    process.setuid?.(uid);
  }
  return true;
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Throws if running this config would write in another user's folders, as root's would in those of the service. */
export function requireOwnFolders({ stateDir, tmpDir, audit }: Config): void {
  for (const path of [stateDir, tmpDir, audit?.file && dirname(audit.file)]) {
    const folder = path && ancestry(path).find(existsSync);
    if (!folder) continue;
    const { uid } = statSync(folder);
    if (uid === 0 || uid === process.geteuid?.() || !isWritable(folder)) continue;
    throw new UserError(
      `${folder} belongs to user ID ${uid}, who could not write the files that this would leave there. ` +
        `Run it as that user (sudo -u '#${uid}' sysgate ...), or call the running server with --server.`,
    );
  }
}
