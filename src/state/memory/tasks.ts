import type { Lease, TaskRecord, TaskStore } from '../stores.ts';

/** For a gateway with no writable state folder. */
export class MemoryStore implements TaskStore {
  readonly #tasks = new Map<string, { record: TaskRecord; lease: Lease; latestOutput?: string }>();

  async exclusively<T>(work: () => T): Promise<T> {
    return work();
  }

  ids(): string[] {
    return [...this.#tasks.keys()];
  }

  read(id: string): TaskRecord | undefined {
    return this.#tasks.get(id)?.record;
  }

  create(record: TaskRecord): void {
    this.#tasks.set(record.id, { record, lease: 'held' });
  }

  write(record: TaskRecord): void {
    this.#update(record.id, { record });
  }

  remove(id: string): void {
    this.#tasks.delete(id);
  }

  lease(id: string): Lease {
    return this.#tasks.get(id)?.lease ?? 'gone';
  }

  setLease(id: string, lease: Lease): void {
    this.#update(id, { lease });
  }

  latestOutput(id: string): string | undefined {
    return this.#tasks.get(id)?.latestOutput;
  }

  touchedAt(): number {
    return Date.now();
  }

  setLatestOutput(id: string, latestOutput: string): void {
    this.#update(id, { latestOutput });
  }

  #update(id: string, fields: { record?: TaskRecord; lease?: Lease; latestOutput?: string }): void {
    Object.assign(this.#tasks.get(id) ?? {}, fields);
  }
}
