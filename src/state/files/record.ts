// The file that holds one task.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../support/errors.ts';
import type { Task } from '../task.ts';

export const FORMAT_VERSION = 1;

export interface TaskRecord extends Omit<Task, 'latestOutput'> {
  readonly version: typeof FORMAT_VERSION;
  /** The identity of the one process that may write the record while the task is active. */
  readonly owner: string;
}

interface Unreadable {
  readonly problem: 'damaged' | 'newer';
  readonly reason: string;
}

const STATUSES: readonly unknown[] = ['pending', 'running', 'completed', 'failed', 'cancelled'];

const damaged = (cause: string): Unreadable => ({
  problem: 'damaged',
  reason: `The task's record is damaged (${cause}), so its result is lost. Other tasks are not affected.`,
});

function isSound({ tool, caller, owner, status, createdAt, result }: Partial<TaskRecord>): boolean {
  const hasContent = !result || (Array.isArray(result.content) && result.content.every((item) => item?.type));
  const hasNames = [tool, caller, owner].every((text) => typeof text === 'string');
  return hasNames && STATUSES.includes(status) && typeof createdAt === 'number' && hasContent;
}

function parseRecord(id: string, text: string): TaskRecord | Unreadable {
  let record: Partial<TaskRecord>;
  try {
    record = { ...JSON.parse(text) };
  } catch {
    return damaged('it is not JSON');
  }
  if (Number(record.version) > FORMAT_VERSION) {
    return {
      problem: 'newer',
      reason: `A newer sysgate wrote this task (format ${record.version}). Upgrade to read it.`,
    };
  }
  return record.version === FORMAT_VERSION && record.id === id && isSound(record)
    ? (record as TaskRecord)
    : damaged('fields are missing');
}

export function readRecord(folder: string, id: string): TaskRecord | Unreadable | undefined {
  try {
    return parseRecord(id, readFileSync(join(folder, 'task.json'), 'utf8'));
  } catch (error) {
    // Running out of descriptors says nothing about the record, and a damaged one would be evicted.
    if (codeOf(error) === 'EMFILE' || codeOf(error) === 'ENFILE') throw error;
    return existsSync(folder) ? damaged(codeOf(error) ?? messageOf(error)) : undefined;
  }
}

/** A reader sees the old file or the new one. Only a task's owner writes, so one temporary name is enough. */
export function replaceFile(path: string, text: string, { flush = false } = {}): void {
  try {
    writeFileSync(`${path}.new`, text, { mode: 0o600, flush });
    renameSync(`${path}.new`, path);
  } catch (error) {
    rmSync(`${path}.new`, { force: true });
    throw error;
  }
}

export const writeRecord = (folder: string, record: TaskRecord): void =>
  replaceFile(join(folder, 'task.json'), JSON.stringify(record), { flush: true });
