import { rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, ownIdentity } from '../../process/identity.ts';
import { namesIn, type StateFolders, tryRename } from './folder.ts';

const NOBODY = 'nobody';
/** Nobody's too, but a gateway has passed it over. The file's time says when the first did. */
const AWAITED = 'awaited';
/** How long a task waits for a gateway that can follow it. */
const WAIT_MS = 600_000;

/** Starts the wait, if it has not begun. */
function isOverdue(stem: string, gateway: string): boolean {
  const file = `${stem}.${gateway}`;
  const now = new Date();
  try {
    if (gateway === AWAITED) return now.getTime() - statSync(file).mtimeMs > WAIT_MS;
    utimesSync(file, now, now);
  } catch {
    return false; // Another gateway has taken it.
  }
  tryRename(file, `${stem}.${AWAITED}`);
  return false;
}

/** Which gateway owes the audit trail a task's end: an empty file for each task, named `unreported/ID.GATEWAY`. */
export class Unreported {
  /** This gateway's files, without their ends, by task. */
  readonly #own = new Map<string, string>();

  constructor(private readonly folders: StateFolders) {}

  add(root: string, id: string): void {
    const stem = join(root, 'unreported', id);
    writeFileSync(`${stem}.${ownIdentity()}`, '', { mode: 0o600 });
    this.#own.set(id, stem);
  }

  remove(id: string): void {
    const stem = this.#own.get(id);
    this.#own.delete(id);
    if (stem) rmSync(`${stem}.${ownIdentity()}`, { force: true });
  }

  /** Makes the tasks of gateways that have gone this one's, and gives their IDs. One that fails `canFollow` waits. */
  takeOver(canFollow: (id: string) => boolean): string[] {
    const taken: string[] = [];
    const living = new Set<string>();
    for (const root of this.folders.roots) {
      for (const name of namesIn(join(root, 'unreported'))) {
        const [id = '', gateway = ''] = name.split('.');
        if (this.#own.has(id) || living.has(gateway)) continue;
        if (isAlive(gateway)) {
          living.add(gateway);
          continue;
        }
        const stem = join(root, 'unreported', id);
        if (!canFollow(id) && !isOverdue(stem, gateway)) continue;
        if (!tryRename(`${stem}.${gateway}`, `${stem}.${ownIdentity()}`)) continue;
        this.#own.set(id, stem);
        taken.push(id);
      }
    }
    return taken;
  }

  leaveAll(): void {
    for (const stem of this.#own.values()) tryRename(`${stem}.${ownIdentity()}`, `${stem}.${NOBODY}`);
    this.#own.clear();
  }
}
