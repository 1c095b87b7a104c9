import { type FSWatcher, statSync, watch } from 'node:fs';
import { isAlive } from '../../process/identity.ts';
import { isActive } from '../task.ts';
import type { StateFolders } from './folder.ts';
import { readRecord } from './record.ts';

const LOOK_MS = 500;

interface Watched {
  readonly folder: string;
  readonly listeners: Set<() => void>;
  readonly watcher?: FSWatcher;
  /** The folder's time when `owner` was read. */
  changedAt?: number;
  owner?: string;
}

function tell({ listeners }: Watched): void {
  for (const listener of [...listeners]) listener();
}

/**
 * Tells of changes to tasks. The kernel reports a change to a task's folder at once. The death of its owner changes no
 * file, so one timer looks for that, and also notices what the kernel does not report, as on a network file system.
 */
export class TaskWatch {
  readonly #watched = new Map<string, Watched>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly folders: StateFolders) {}

  add(id: string, listener: () => void): () => void {
    const watched = this.#watched.get(id) ?? this.#begin(id);
    watched.listeners.add(listener);
    return () => {
      if (watched.listeners.delete(listener) && watched.listeners.size === 0) this.#end(id);
    };
  }

  close(): void {
    for (const id of this.#watched.keys()) this.#end(id);
  }

  #begin(id: string): Watched {
    const folder = this.folders.ofTask(id);
    let watcher: FSWatcher | undefined;
    try {
      watcher = watch(folder, (_event, name) => name?.endsWith('.new') || tell(watched)).on('error', () => {});
    } catch {
      // The task has gone, or the kernel's watches are used up. The timer still looks.
    }
    const watched: Watched = { folder, listeners: new Set(), watcher };
    this.#watched.set(id, watched);
    this.#timer ??= setInterval(() => this.#look(), LOOK_MS);
    return watched;
  }

  #end(id: string): void {
    this.#watched.get(id)?.watcher?.close();
    this.#watched.delete(id);
    if (this.#watched.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #look(): void {
    const living = new Map<string, boolean>();
    for (const [id, watched] of this.#watched) {
      try {
        const hasChanged = this.#refresh(id, watched);
        const { owner } = watched;
        if (owner && !living.has(owner)) living.set(owner, isAlive(owner));
        if (hasChanged || (owner && !living.get(owner))) tell(watched);
      } catch {
        // Out of descriptors, for now.
      }
    }
  }

  /** Whether the folder has changed since the last look. */
  #refresh(id: string, watched: Watched): boolean {
    const changedAt = statSync(watched.folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (changedAt === watched.changedAt) return false;
    const record = readRecord(watched.folder, id);
    watched.changedAt = changedAt;
    watched.owner = record && 'owner' in record && isActive(record) ? record.owner : undefined;
    return true;
  }
}
