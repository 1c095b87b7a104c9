import { FORMAT_VERSION, type TaskRecord, type Unreadable } from './stores.ts';

const STATUSES: readonly unknown[] = ['pending', 'running', 'completed', 'failed', 'cancelled'];

export const damaged = (cause: string): Unreadable => ({
  problem: 'damaged',
  reason: `The task's record is damaged (${cause}), so its result is lost. Other tasks are not affected.`,
});

function isSound({ tool, caller, owner, status, createdAt, result }: Partial<TaskRecord>): boolean {
  const hasContent = !result || (Array.isArray(result.content) && result.content.every((item) => item?.type));
  const hasNames = [tool, caller, owner].every((text) => typeof text === 'string');
  return hasNames && STATUSES.includes(status) && typeof createdAt === 'number' && hasContent;
}

export function parseRecord(id: string, text: string): TaskRecord | Unreadable {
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
