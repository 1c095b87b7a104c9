import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Handle } from '../../catalog/job.ts';
import { isAlive, ownIdentity } from '../../process/identity.ts';
import type { RoomCheck, TaskChanges, TaskStore } from '../stores.ts';
import { isActive, isTaskId, oldestFirst, type StoredSummary, summaryOf, type Task } from '../task.ts';
import { createStateFolder, isDiskFull, namesIn, type StateFolders } from './folder.ts';
import { withLock } from './lock.ts';
import { readTask, setFlag } from './read-task.ts';
import { FORMAT_VERSION, readRecord, replaceFile, type TaskRecord, writeRecord } from './record.ts';
import { Unreported } from './unreported.ts';
import { TaskWatch } from './watch.ts';

/** A long listing lets other work run this often. */
const SLICE_MS = 10;

/** A folder for each task, under `stateDir/tasks`. */
export class FileTaskStore implements TaskStore {
  readonly #watch: TaskWatch;
  readonly #unreported: Unreported;
  /** A finished task never changes, so a listing reads its record only once. */
  #finished = new Map<string, StoredSummary>();
  /** This process's tasks queue here, so that only other processes contend for the lock. */
  #admitting = Promise.resolve();

  constructor(readonly folders: StateFolders) {
    this.#watch = new TaskWatch(folders);
    this.#unreported = new Unreported(folders);
  }

  now(): number {
    return Date.now();
  }

  admit(task: Task, requireRoom: RoomCheck): Promise<void> {
    const admitted = this.#admitting
      .then(() => this.#admitIn(this.folders.main, task, requireRoom))
      .catch((error) => {
        if (!isDiskFull(error) || task.status !== 'pending') throw error;
        return this.#admitIn(this.folders.createSpare(), task, requireRoom);
      });
    this.#admitting = admitted.catch(() => {});
    return admitted;
  }

  async get(id: string): Promise<Task | undefined> {
    return isTaskId(id) ? readTask(this.folders.ofTask(id), id) : undefined;
  }

  ids(): string[] {
    return this.folders.roots.flatMap((root) => namesIn(join(root, 'tasks'))).filter(isTaskId);
  }

  async list(): Promise<StoredSummary[]> {
    const ids = this.ids();
    const present = new Set(ids);
    for (const id of this.#finished.keys()) if (!present.has(id)) this.#finished.delete(id);
    return (await this.#summaries(ids)).sort(oldestFirst);
  }

  /** How a task stands, as cheaply as that can be told. */
  stateOf(id: string): 'active' | 'finished' | undefined {
    if (this.#finished.has(id)) return 'finished';
    const summary = isTaskId(id) ? this.#summarize(id) : undefined;
    return summary && (isActive(summary) ? 'active' : 'finished');
  }

  async update(id: string, changes: TaskChanges): Promise<void> {
    const folder = this.folders.ofTask(id);
    const record = this.#activeRecord(id);
    if (record?.owner !== ownIdentity()) return;
    try {
      writeRecord(folder, { ...record, ...changes });
    } catch (error) {
      if (changes.finishedAt) setFlag(folder, 'gone');
      throw error;
    }
  }

  async setLatestOutput(id: string, text: string): Promise<void> {
    if (this.isOwn(id)) replaceFile(join(this.folders.ofTask(id), 'latest.txt'), text);
  }

  async requestCancel(id: string): Promise<void> {
    setFlag(this.folders.ofTask(id), 'cancel');
  }

  watch(id: string, onChange: () => void): () => void {
    return this.#watch.add(id, onChange);
  }

  async remove(id: string): Promise<void> {
    rmSync(this.folders.ofTask(id), { recursive: true, force: true });
    this.#finished.delete(id);
  }

  async markReported(id: string): Promise<void> {
    this.#unreported.remove(id);
  }

  async takeOver(canAttach: (handle: Handle) => boolean): Promise<Task[]> {
    const canFollow = (id: string) => {
      const handle = this.#activeRecord(id)?.handle;
      return !handle || canAttach(handle);
    };
    return this.#unreported.takeOver(canFollow).flatMap((id) => {
      const record = this.#activeRecord(id);
      if (record?.handle) this.handOver(record, ownIdentity());
      const task = readTask(this.folders.ofTask(id), id);
      if (!task?.caller) this.#unreported.remove(id);
      return task?.caller ? [task] : [];
    });
  }

  /** Whether the task is active, and this process owns it. */
  isOwn(id: string): boolean {
    return this.#activeRecord(id)?.owner === ownIdentity();
  }

  /** Whether the task is active, and the process that owns it is alive. */
  hasLiveOwner(id: string): boolean {
    const record = this.#activeRecord(id);
    return record !== undefined && isAlive(record.owner);
  }

  /** Makes another process the task's owner. A task that some other store admitted gets a record here. */
  handOver(task: Task, owner: string): void {
    const record = this.#activeRecord(task.id);
    if (record) writeRecord(this.folders.ofTask(task.id), { ...record, owner });
    else this.#create(this.folders.main, task, owner);
  }

  close(): void {
    this.#watch.close();
    this.#unreported.leaveAll();
  }

  async #summaries(ids: readonly string[]): Promise<StoredSummary[]> {
    const summaries: StoredSummary[] = [];
    let sliceEnd = performance.now() + SLICE_MS;
    for (const id of ids) {
      const summary = this.#finished.get(id) ?? this.#summarize(id);
      if (summary) summaries.push(summary);
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    return summaries;
  }

  async #active(): Promise<StoredSummary[]> {
    return (await this.#summaries(this.ids().filter((id) => !this.#finished.has(id)))).filter(isActive);
  }

  /** A newer release's records are left alone. */
  #summarize(id: string): StoredSummary | undefined {
    const folder = this.folders.ofTask(id);
    const task = readTask(folder, id);
    if (!task || task.isFromNewerRelease) return undefined;
    const recordBytes = statSync(join(folder, 'task.json'), { throwIfNoEntry: false })?.size ?? 0;
    const summary = { recordBytes, ...summaryOf(task) };
    // Not an unreadable one, which has no caller: another gateway may be creating it.
    if (!isActive(task) && task.caller) this.#finished.set(id, summary);
    return summary;
  }

  #activeRecord(id: string): TaskRecord | undefined {
    const record = readRecord(this.folders.ofTask(id), id);
    return record && 'owner' in record && isActive(record) ? record : undefined;
  }

  async #admitIn(root: string, task: Task, requireRoom: RoomCheck): Promise<void> {
    // Someone may have cleared the folder since the gateway started.
    createStateFolder(root);
    // The first reading of many finished tasks is slow, so it is done before other gateways are held up.
    if (this.#finished.size === 0) await this.#active();
    return withLock(join(root, 'lock'), async () => {
      requireRoom(await this.#active());
      this.#unreported.add(root, task.id);
      try {
        this.#create(root, task, ownIdentity());
      } catch (error) {
        this.#unreported.remove(task.id);
        throw error;
      }
    });
  }

  #create(root: string, task: Task, owner: string): void {
    const folder = join(root, 'tasks', task.id);
    mkdirSync(folder, { mode: 0o700 });
    try {
      writeFileSync(join(folder, 'held'), '', { mode: 0o600 });
      writeRecord(folder, { ...task, version: FORMAT_VERSION, owner });
    } catch (error) {
      rmSync(folder, { recursive: true, force: true });
      throw error;
    }
  }
}
