import { shown } from '../catalog/arguments.ts';
import { bareId } from '../state/task.ts';
import { NotFoundError } from '../support/errors.ts';
import { type AuditLine, callOf, GapError, type History, type HistoryFilter } from './history.ts';

export interface PastCall extends AuditLine {
  readonly id: string;
}

export interface HistoryPage {
  /** Newest first, without their output. */
  readonly calls: readonly PastCall[];
  /** The `after` that gives the next page. */
  readonly next?: string;
  /** Names the part of the history that could not be read. */
  readonly warning?: string;
}

export interface WholeCall extends PastCall {
  /** What each of its lines recorded, oldest first. */
  readonly events: readonly Pick<AuditLine, 'time' | 'caller' | 'kind' | 'outcome' | 'approval'>[];
}

export async function readPage(
  history: Pick<History, 'query'>,
  filter: HistoryFilter,
  limit: number,
  signal?: AbortSignal,
): Promise<HistoryPage> {
  const calls: PastCall[] = [];
  let next: string | undefined;
  try {
    for await (const entry of history.query(filter, signal)) {
      if (calls.length === limit) return { calls, next, warning: entry.gap };
      calls.push({ id: entry.id, ...callOf(entry), output: undefined });
      next = entry.cursor;
    }
  } catch (error) {
    if (!(error instanceof GapError)) throw error;
    return { calls, warning: error.message };
  }
  return { calls };
}

/** All that the lines of one call say. With `callers`, another's call is not found. */
export async function readCall(
  history: Pick<History, 'query'>,
  { id: typed, callers }: { id: string; callers?: readonly string[] },
  signal?: AbortSignal,
): Promise<WholeCall> {
  const id = bareId(typed);
  const events: WholeCall['events'][number][] = [];
  let merged: AuditLine | undefined;
  try {
    for await (const entry of history.query({ id, callers }, signal)) {
      const { time, caller, kind, outcome, approval } = entry.line;
      if (entry.id === id || kind === 'cancellation') events.unshift({ time, caller, kind, outcome, approval });
      // An earlier line fills in only what the later ones lack.
      if (entry.id === id) merged = { ...callOf(entry), ...merged };
    }
  } catch (error) {
    if (!merged || !(error instanceof GapError)) throw error;
  }
  if (!merged) throw new NotFoundError(`There is no call ${shown(id)} in the history.`);
  // Its first line announced a change that never began.
  const change = merged.outcome === 'refused' && merged.change?.state === 'unknown' ? undefined : merged.change;
  return { id, ...merged, change, events };
}
