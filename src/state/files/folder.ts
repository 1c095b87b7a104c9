import { createHash } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../support/errors.ts';
import { SPARE_STATE_PREFIX } from '../../support/paths.ts';

const PARTS = ['tasks', 'output', 'lock', 'unreported', 'history'];

export const isDiskFull = (error: unknown): boolean => codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';

/** The names in a folder, which need not exist. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

/** False if nothing is at `from`. Of two renames that race only one succeeds, and none needs disk space. */
export function tryRename(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  }
}

/** Makes the state folder, private to this user, or throws. */
export function createStateFolder(stateDir: string): void {
  for (const part of PARTS) {
    const folder = join(stateDir, part);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { uid, mode } = statSync(folder);
    if (uid !== process.getuid?.()) throw new Error(`${folder} belongs to another user`);
    if (mode & 0o077) chmodSync(folder, 0o700);
    accessSync(folder, constants.W_OK);
  }
  // A folder that holds other things, such as a home folder, is not ours to close.
  const { uid, mode } = statSync(stateDir);
  const isOurs = uid === process.getuid?.() && !(mode & 0o1000) && readdirSync(stateDir).length === PARTS.length;
  if (mode & 0o077 && isOurs) chmodSync(stateDir, 0o700);
}

/** Anybody can make a folder, or a link, in /dev/shm. */
function isPrivateFolder(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && !(stats.mode & 0o077);
}

/**
 * The state folder, and its spare in memory. The spare takes the calls that wait for approval while the disk is full,
 * since one of them may be the call that frees it, and the history's lines about such calls.
 */
export class StateFolders {
  #spare: string | undefined;

  constructor(readonly main: string) {}

  /** Those that exist, the state folder first. */
  get roots(): string[] {
    const spare = this.#sparePath();
    return spare && isPrivateFolder(spare) ? [this.main, spare] : [this.main];
  }

  createSpare(): string {
    const spare = this.#sparePath() ?? '';
    mkdirSync(spare, { recursive: true, mode: 0o700 });
    if (!isPrivateFolder(spare)) throw new Error(`${spare} belongs to another user`);
    return spare;
  }

  rootOf(id: string): string {
    const holds = (root: string) => existsSync(join(root, 'tasks', id));
    return holds(this.main) ? this.main : (this.roots.find(holds) ?? this.main);
  }

  ofTask(id: string): string {
    return join(this.rootOf(id), 'tasks', id);
  }

  /** Named after the state folder's inode, which is the same by whatever path a process reaches it. */
  #sparePath(): string | undefined {
    const stats = this.#spare || !existsSync(this.main) ? undefined : statSync(this.main);
    if (stats) {
      const hash = createHash('sha256').update(`${stats.dev} ${stats.ino} ${stats.birthtimeMs}`);
      this.#spare = SPARE_STATE_PREFIX + hash.digest('hex').slice(0, 24);
    }
    return this.#spare;
  }
}
