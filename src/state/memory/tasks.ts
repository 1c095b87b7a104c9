import { EventEmitter } from 'node:events';
import type { TaskChanges, TaskStore } from '../stores.ts';
import { isActive, oldestFirst, summaryOf, type Task, type TaskSummary } from '../task.ts';

export class MemoryTaskStore implements TaskStore {
  readonly #tasks = new Map<string, Task>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  async admit(task: Task, makeRoom: (tasks: readonly TaskSummary[]) => readonly string[]): Promise<void> {
    const evicted = makeRoom(this.#summaries());
    this.#tasks.set(task.id, task);
    for (const id of evicted) await this.remove(id);
  }

  async get(id: string): Promise<Task | undefined> {
    return this.#tasks.get(id);
  }

  async list(): Promise<TaskSummary[]> {
    return this.#summaries();
  }

  async update(id: string, changes: TaskChanges): Promise<void> {
    this.#change(id, changes.finishedAt ? { ...changes, latestOutput: undefined } : changes);
  }

  async setLatestOutput(id: string, latestOutput: string): Promise<void> {
    this.#change(id, { latestOutput });
  }

  async requestCancel(id: string): Promise<void> {
    this.#change(id, { isCancelRequested: true });
  }

  watch(id: string, onChange: () => void): () => void {
    this.#changes.on(id, onChange);
    return () => this.#changes.off(id, onChange);
  }

  async remove(id: string): Promise<void> {
    this.#tasks.delete(id);
    this.#changes.emit(id);
  }

  // These tasks end with their gateway, so none is ever left to another.
  async markReported(): Promise<void> {}

  async takeOver(): Promise<Task[]> {
    return [];
  }

  #summaries(): TaskSummary[] {
    return [...this.#tasks.values()].map(summaryOf).sort(oldestFirst);
  }

  #change(id: string, changes: Partial<Task>): void {
    const task = this.#tasks.get(id);
    if (!task || !isActive(task)) return;
    this.#tasks.set(id, { ...task, ...changes });
    this.#changes.emit(id);
  }
}
