import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../support/errors.ts';
import { damaged, parseRecord } from '../record.ts';
import { isTaskId, type Lease, type TaskRecord, type TaskStore, type Unreadable } from '../stores.ts';
import { createStateFolder } from './folder.ts';
import { withLock } from './lock.ts';

/** A reader sees the old file or the new one. Only a task's owner writes, so one temporary name is enough. */
function replaceFile(path: string, text: string, flush: boolean): void {
  try {
    writeFileSync(`${path}.new`, text, { mode: 0o600, flush });
    renameSync(`${path}.new`, path);
  } catch (error) {
    rmSync(`${path}.new`, { force: true });
    throw error;
  }
}

/** A folder for each task, under `stateDir/tasks`. */
export class FileStore implements TaskStore {
  constructor(readonly stateDir: string) {}

  folderOf(id: string): string {
    return join(this.stateDir, 'tasks', id);
  }

  exclusively<T>(work: () => T): Promise<T> {
    // Someone may have cleared the folder since the gateway started.
    createStateFolder(this.stateDir);
    return withLock(join(this.stateDir, 'lock'), work);
  }

  ids(): string[] {
    try {
      return readdirSync(join(this.stateDir, 'tasks')).filter(isTaskId);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return [];
      throw error;
    }
  }

  read(id: string): TaskRecord | Unreadable | undefined {
    if (!isTaskId(id)) return undefined;
    try {
      return parseRecord(id, readFileSync(this.#file(id, 'task.json'), 'utf8'));
    } catch (error) {
      // Running out of descriptors says nothing about the record, and a damaged one would be evicted.
      if (codeOf(error) === 'EMFILE' || codeOf(error) === 'ENFILE') throw error;
      return existsSync(this.folderOf(id)) ? damaged(codeOf(error) ?? messageOf(error)) : undefined;
    }
  }

  create(record: TaskRecord): void {
    mkdirSync(this.folderOf(record.id), { mode: 0o700 });
    try {
      writeFileSync(this.#file(record.id, 'held'), '', { mode: 0o600 });
      this.write(record);
    } catch (error) {
      this.remove(record.id);
      throw error;
    }
  }

  write(record: TaskRecord): void {
    replaceFile(this.#file(record.id, 'task.json'), JSON.stringify(record), true);
  }

  remove(id: string): void {
    rmSync(this.folderOf(id), { recursive: true, force: true });
  }

  lease(id: string): Lease {
    return (['held', 'cancel'] as const).find((name) => existsSync(this.#file(id, name))) ?? 'gone';
  }

  setLease(id: string, lease: 'cancel' | 'gone'): void {
    for (const name of ['held', 'cancel']) {
      try {
        renameSync(this.#file(id, name), this.#file(id, lease));
      } catch (error) {
        if (codeOf(error) !== 'ENOENT') throw error;
      }
    }
  }

  latestOutput(id: string): string | undefined {
    try {
      return readFileSync(this.#file(id, 'latest.txt'), 'utf8');
    } catch {
      return undefined;
    }
  }

  touchedAt(id: string): number {
    return Math.round(statSync(this.folderOf(id), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  }

  setLatestOutput(id: string, text: string): void {
    replaceFile(this.#file(id, 'latest.txt'), text, false);
  }

  #file(id: string, name: string): string {
    return join(this.folderOf(id), name);
  }
}
