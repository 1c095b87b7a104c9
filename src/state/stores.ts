import type { Task } from '../catalog/task.ts';

export const FORMAT_VERSION = 1;

export interface TaskRecord extends Omit<Task, 'latestOutput'> {
  readonly version: typeof FORMAT_VERSION;
  /** The identity of the one process that may write the record while the task is active. */
  readonly owner: string;
}

export interface Unreadable {
  readonly problem: 'damaged' | 'newer';
  readonly reason: string;
}

/** Changing it takes no disk space, so it works on a full disk. `gone`: the owner could not record the end. */
export type Lease = 'held' | 'cancel' | 'gone';

/** The one way that tasks persist. */
export interface TaskStore {
  /** Runs `work` while no other gateway runs any. */
  exclusively<T>(work: () => T): Promise<T>;
  ids(): string[];
  read(id: string): TaskRecord | Unreadable | undefined;
  create(record: TaskRecord): void;
  write(record: TaskRecord): void;
  remove(id: string): void;
  lease(id: string): Lease;
  setLease(id: string, lease: 'cancel' | 'gone'): void;
  latestOutput(id: string): string | undefined;
  /** When its owner last wrote anything, in milliseconds since 1970. */
  touchedAt(id: string): number;
  setLatestOutput(id: string, text: string): void;
}

export const isTaskId = (text: string): boolean => /^[0-9a-f]{12}$/.test(text);
