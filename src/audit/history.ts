// The history is the audit trail, read back. A call may have several lines there: one when it starts, one for
// a verdict, and one when it ends. Each repeats who called what, so the latest line of a call stands for the call.
import { createHash } from 'node:crypto';
import type { AuditEvent } from './event.ts';

/** An event as it is stored. Lines from earlier releases lack the newer fields. */
export interface AuditLine extends Omit<AuditEvent, 'caller'> {
  /** In UTC, as `toISOString` writes it. */
  readonly time: string;
  readonly caller?: string;
  readonly roles?: readonly string[];
}

/** A line must meet every condition that is given. */
export interface HistoryFilter {
  /** Gives every line about this call. Without it, each call gives only its latest line, if that one matches. */
  readonly id?: string;
  /** From this time on. */
  readonly since?: Date;
  /** Before this time. */
  readonly until?: Date;
  /** Any one of these callers. */
  readonly callers?: readonly string[];
  readonly tool?: string;
  readonly host?: string;
  /** As `callOf` gives it. */
  readonly outcome?: string;
  /** Goes on after the entry that had this cursor, under the same filter. */
  readonly after?: string;
}

export interface HistoryEntry {
  readonly id: string;
  readonly line: AuditLine;
  readonly cursor: string;
  /** The line says that a call is under way, but that call is no task, and its gateway has gone. */
  readonly isInterrupted?: boolean;
}

export interface History {
  /** Lines keep the order of the calls to `append`, whether or not each is waited for. Rejects if the line is lost. */
  append(line: AuditLine): Promise<void>;
  /**
   * Newest first, and read only as far as it is consumed. If a part cannot be read, the rest is given first, and then
   * a UserError names that part.
   */
  query(filter: HistoryFilter, signal?: AbortSignal): AsyncIterable<HistoryEntry>;
}

/** The ID that the lines of one tool call share. A line that has none gets one from its time and its content. */
export function idOf(line: AuditLine): string {
  const shared = line.call ?? (line.kind === 'tool' || line.kind === 'approval' ? line.task : undefined);
  if (shared) return shared;
  const digest = createHash('sha256').update(JSON.stringify(line)).digest('hex');
  return `${Date.parse(line.time).toString(16)}-${digest.slice(0, 4)}`;
}

/** What a line says of its call. A verdict's line has the outcome `ok` for a yes, when the call has only started. */
export function asCall(line: AuditLine): AuditLine {
  if (line.kind !== 'approval') return line;
  return { ...line, kind: 'tool', outcome: line.outcome === 'ok' ? 'started' : line.outcome };
}

export const callOf = ({ line, isInterrupted }: Pick<HistoryEntry, 'line' | 'isInterrupted'>): AuditLine =>
  isInterrupted ? { ...asCall(line), outcome: 'interrupted' } : asCall(line);

export const isUnderWay = ({ kind, outcome }: Pick<AuditLine, 'kind' | 'outcome'>): boolean =>
  outcome === 'started' || (kind === 'approval' && outcome === 'ok');

/** Only a call that became a task, had a verdict, or may change something has more than one line. */
export const mayHaveOtherLines = ({ task, approval, changes }: AuditLine): boolean =>
  Boolean(task || approval || changes);

/** The time in an ID of the second sort. */
export function timeInId(id: string): Date | undefined {
  const [, milliseconds] = /^([0-9a-f]{1,12})-[0-9a-f]{4}$/.exec(id) ?? [];
  return milliseconds === undefined ? undefined : new Date(Number.parseInt(milliseconds, 16));
}
