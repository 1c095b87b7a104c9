// The changes in the history. That one has been undone is told by the undo's own call, which comes later.
import { type Change, isInForce, STATE_WORDS } from '../catalog/change.ts';
import { callOf, type History, type HistoryFilter } from './history.ts';
import type { PastCall } from './history-calls.ts';

export const LIST_TOOL = 'ListChanges';
export const UNDO_TOOL = 'UndoChange';

export interface PastChange extends PastCall {
  readonly change: Change;
  /** The IDs of the calls that have taken it back, on all of its machines or on some. */
  readonly undoneBy: readonly string[];
  /** The machines on which it can still be undone, each by its host's name, or "" for this one. */
  readonly undoableOn: readonly string[];
}

type Reader = Pick<History, 'query'>;

function withUndos(call: PastCall, change: Change, undos: readonly PastCall[]): PastChange {
  const madeOn = (undo: PastCall) => undo.change?.parts.filter(({ state }) => state === 'made') ?? [];
  const own = undos.filter((undo) => undo.change?.undoes === call.id && madeOn(undo).length > 0);
  const undoneOn = own.flatMap(madeOn).map(({ host = '' }) => host);
  const inForceOn = change.isReversible ? change.parts.filter(isInForce).map(({ host = '' }) => host) : [];
  const undoableOn = inForceOn.filter((host) => !undoneOn.includes(host));
  return { ...call, change, undoneBy: own.map(({ id }) => id), undoableOn };
}

/** Everybody's, since anybody's undo counts. */
async function undosSince(history: Reader, time: string, signal?: AbortSignal): Promise<PastCall[]> {
  const undos: PastCall[] = [];
  for await (const { id, line } of history.query({ tool: UNDO_TOOL, since: new Date(time) }, signal)) {
    undos.push({ id, ...line });
  }
  return undos;
}

/** Those of `calls` that are changes, each with its undos. */
export async function asChanges(
  history: Reader,
  calls: readonly PastCall[],
  signal?: AbortSignal,
): Promise<PastChange[]> {
  const [oldest] = calls.flatMap(({ change, time }) => (change ? time : [])).sort();
  const undos = oldest ? await undosSince(history, oldest, signal) : [];
  return changesAmong(calls, undos);
}

/** The same for one who has no more of the history than these calls. */
export const changesAmong = (calls: readonly PastCall[], undos = calls): PastChange[] =>
  calls.flatMap((call) => (call.change ? withUndos(call, call.change, undos) : []));

/** Newest first. */
export async function listChanges(
  history: Reader,
  filter: HistoryFilter,
  limit: number,
  signal?: AbortSignal,
): Promise<PastChange[]> {
  const calls: PastCall[] = [];
  for await (const entry of history.query({ ...filter, changes: true }, signal)) {
    if (!entry.line.change) continue;
    if (calls.push({ id: entry.id, ...callOf(entry), output: undefined }) === limit) break;
  }
  return asChanges(history, calls, signal);
}

/** As in "made", "put back" or "undone by 3f9c2a71b0de". */
export function standingOf({ change, outcome, undoneBy, undoableOn }: PastChange): string {
  if (outcome === 'started') return 'under way';
  if (undoneBy.length === 0) return STATE_WORDS[change.state];
  return `${undoableOn.length > 0 ? 'partly undone' : 'undone'} by ${undoneBy.join(', ')}`;
}
