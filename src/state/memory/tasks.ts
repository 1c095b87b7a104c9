import { EventEmitter } from 'node:events';
import type { RoomCheck, TaskChanges, TaskStore } from '../stores.ts';
import { asStopping, isActive, oldestFirst, type StoredSummary, summaryOf, type Task } from '../task.ts';

export class MemoryTaskStore implements TaskStore {
  readonly #tasks = new Map<string, Task>();
  readonly #stopping = new Set<string>();
  readonly #recordBytes = new Map<string, number>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  now(): number {
    return Date.now();
  }

  async admit(task: Task, requireRoom: RoomCheck): Promise<void> {
    requireRoom(this.#summaries().filter(isActive));
    this.#tasks.set(task.id, task);
  }

  async get(id: string): Promise<Task | undefined> {
    const task = this.#tasks.get(id);
    return task && this.#asItStands(task);
  }

  async list(): Promise<StoredSummary[]> {
    return this.#summaries();
  }

  async update(id: string, changes: TaskChanges): Promise<void> {
    if (changes.result) this.#recordBytes.set(id, JSON.stringify(changes.result).length);
    this.#change(id, changes.finishedAt ? { ...changes, latestOutput: undefined } : changes);
  }

  async setLatestOutput(id: string, latestOutput: string): Promise<void> {
    this.#change(id, { latestOutput });
  }

  async requestCancel(id: string): Promise<void> {
    this.#stopping.add(id);
    this.#changes.emit(id);
  }

  watch(id: string, onChange: () => void): () => void {
    this.#changes.on(id, onChange);
    return () => this.#changes.off(id, onChange);
  }

  async remove(id: string): Promise<void> {
    for (const kept of [this.#tasks, this.#stopping, this.#recordBytes]) kept.delete(id);
    this.#changes.emit(id);
  }

  // These tasks end with their gateway, so none is ever left to another.
  async markReported(): Promise<void> {}

  async takeOver(): Promise<Task[]> {
    return [];
  }

  #asItStands(task: Task): Task {
    return isActive(task) && this.#stopping.has(task.id) ? asStopping(task) : task;
  }

  #summaries(): StoredSummary[] {
    return [...this.#tasks.values()]
      .map((task) => ({ ...summaryOf(this.#asItStands(task)), recordBytes: this.#recordBytes.get(task.id) ?? 0 }))
      .sort(oldestFirst);
  }

  #change(id: string, changes: Partial<Task>): void {
    const task = this.#tasks.get(id);
    if (!task || !isActive(task)) return;
    this.#tasks.set(id, { ...task, ...changes });
    this.#changes.emit(id);
  }
}
