// The history is the audit trail, read back. A call may have several lines there: one when it starts, one for
// a verdict, and one when it ends. Each repeats who called what, so the latest line of a call stands for the call.
import { createHash } from 'node:crypto';
import { UserError } from '../support/errors.ts';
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
  /** Only calls for which `isChange` is true. */
  readonly changes?: boolean;
  /**
   * Goes on after the entry that had this cursor, under the same filter. The list stays the one that its first page
   * began: a call that has ended since keeps its place.
   */
  readonly after?: string;
}

export interface HistoryEntry {
  readonly id: string;
  readonly line: AuditLine;
  /** The entry's place, an "@", and how far the history reached when the list was begun. */
  readonly cursor: string;
  /** The call's latest line, if that was written after the list was begun. */
  readonly laterLine?: AuditLine;
  /** Names what could not be read on the way to this entry. */
  readonly gap?: string;
  /** The line says that a call is under way, but that call is no task, and its gateway has gone. */
  readonly isInterrupted?: boolean;
}

/** A part of the history cannot be read. */
export class GapError extends UserError {}

export interface History {
  /** Lines keep the order of the calls to `append`, whether or not each is waited for. Rejects if the line is lost. */
  append(line: AuditLine): Promise<void>;
  /**
   * Newest first, and read only as far as it is consumed. If a part cannot be read, the rest is given first, and then
   * a GapError names that part.
   */
  query(filter: HistoryFilter, signal?: AbortSignal): AsyncIterable<HistoryEntry>;
  /** Writes the lines that are being held back. */
  flush?(): void;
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

export function callOf({ line, laterLine, isInterrupted }: Omit<HistoryEntry, 'id' | 'cursor'>): AuditLine {
  const call = laterLine ? { ...asCall(laterLine), time: line.time } : asCall(line);
  if (!isInterrupted || call.outcome !== 'started') return call;
  // The line was written at its start, so how long it ran is not known.
  return { ...call, outcome: 'interrupted', durationMs: undefined };
}

/** Whether a call may have changed something. Lines of earlier releases do not say, so they count. */
export const isChange = ({ kind, changes, outcome }: AuditLine): boolean =>
  kind === 'tool' && changes !== false && outcome !== 'refused' && outcome !== 'asked';

/** The cursor that gives the whole of the list that `cursor` is from. */
export const startOfList = (cursor: string): string | undefined => /@.*/.exec(cursor)?.[0];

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
