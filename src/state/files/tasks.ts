import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isAlive, ownIdentity } from '../../process/identity.ts';
import type { TaskChanges, TaskStore } from '../stores.ts';
import { isActive, isTaskId, oldestFirst, summaryOf, type Task, type TaskSummary } from '../task.ts';
import { createStateFolder, isDiskFull, namesIn, type StateFolders } from './folder.ts';
import { withLock } from './lock.ts';
import { readTask, setFlag } from './read-task.ts';
import { FORMAT_VERSION, readRecord, replaceFile, type TaskRecord, writeRecord } from './record.ts';
import { Unreported } from './unreported.ts';
import { TaskWatch } from './watch.ts';

/** A long listing lets other work run this often. */
const SLICE_MS = 10;

type MakeRoom = Parameters<TaskStore['admit']>[1];

/** A folder for each task, under `stateDir/tasks`. */
export class FileTaskStore implements TaskStore {
  readonly #watch: TaskWatch;
  readonly #unreported: Unreported;
  /** A finished task never changes, so a listing reads its record only once. */
  #finished = new Map<string, TaskSummary>();
  /** This process's tasks queue here, so that only other processes contend for the lock. */
  #admitting = Promise.resolve();

  constructor(readonly folders: StateFolders) {
    this.#watch = new TaskWatch(folders);
    this.#unreported = new Unreported(folders);
  }

  admit(task: Task, makeRoom: MakeRoom): Promise<void> {
    const admitted = this.#admitting
      .then(() => this.#admitIn(this.folders.main, task, makeRoom))
      .catch((error) => {
        if (!isDiskFull(error) || task.status !== 'pending') throw error;
        return this.#admitIn(this.folders.createSpare(), task, makeRoom);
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

  /** A newer release's records are left alone. */
  async list(): Promise<TaskSummary[]> {
    const summaries: TaskSummary[] = [];
    let sliceEnd = performance.now() + SLICE_MS;
    for (const id of this.ids()) {
      const summary = this.#finished.get(id) ?? this.#summarize(id);
      if (summary) summaries.push(summary);
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    // Not an unreadable one, which has no time: another gateway may be creating it.
    this.#finished = new Map(summaries.filter((task) => task.finishedAt).map((task) => [task.id, task]));
    return summaries.sort(oldestFirst);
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
  }

  async markReported(id: string): Promise<void> {
    this.#unreported.remove(id);
  }

  async takeOver(): Promise<Task[]> {
    return this.#unreported.takeOver().flatMap((id) => {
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

  #summarize(id: string): TaskSummary | undefined {
    const task = readTask(this.folders.ofTask(id), id);
    if (!task || task.isFromNewerRelease) return undefined;
    const summary = summaryOf(task);
    if (summary.finishedAt) this.#finished.set(id, summary);
    return summary;
  }

  #activeRecord(id: string): TaskRecord | undefined {
    const record = readRecord(this.folders.ofTask(id), id);
    return record && 'owner' in record && isActive(record) ? record : undefined;
  }

  #admitIn(root: string, task: Task, makeRoom: MakeRoom): Promise<void> {
    // Someone may have cleared the folder since the gateway started.
    createStateFolder(root);
    return withLock(join(root, 'lock'), async () => {
      const evicted = makeRoom(await this.list());
      this.#unreported.add(root, task.id);
      try {
        this.#create(root, task, ownIdentity());
      } catch (error) {
        this.#unreported.remove(task.id);
        throw error;
      }
      for (const id of evicted) await this.remove(id);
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
