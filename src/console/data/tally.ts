import { type AuditLine, callOf, GapError, isChange } from '../../audit/history.ts';
import type { Visit } from '../site.ts';
import { type ActivityQuery, selectedCalls } from './activity.ts';

const MAX_COUNTED = 100_000;
const MIN_SPAN_MS = 3600 * 1000;

export interface Counts {
  calls: number;
  failed: number;
  refused: number;
  changes: number;
}

interface Tally {
  readonly from: number;
  readonly to: number;
  /** Equal spans of time, oldest first. */
  readonly spans: readonly Counts[];
  readonly total: Counts;
  /** Why some calls were not counted. */
  readonly gap?: string;
}

const noCalls = (): Counts => ({ calls: 0, failed: 0, refused: 0, changes: 0 });

const markOf = (line: AuditLine) => ({ time: Date.parse(line.time), outcome: line.outcome, isChange: isChange(line) });

/** Counts the very calls that the query lists. Without `since`, the spans begin at the oldest of them. */
export async function tally(visit: Visit, query: ActivityQuery, spanCount: number): Promise<Tally> {
  const { filter, entries } = selectedCalls(visit, query);
  const marks: ReturnType<typeof markOf>[] = [];
  let gap: string | undefined;
  try {
    for await (const entry of entries()) {
      if (marks.length === MAX_COUNTED) {
        gap = `Only the latest ${MAX_COUNTED.toLocaleString('en')} are counted.`;
        break;
      }
      marks.push(markOf(callOf(entry)));
    }
  } catch (error) {
    if (!(error instanceof GapError)) throw error;
    gap = error.message;
  }

  const to = filter.until?.getTime() ?? Date.now();
  const from = filter.since?.getTime() ?? marks.reduce((oldest, { time }) => Math.min(oldest, time), to - MIN_SPAN_MS);
  const spans = Array.from({ length: spanCount }, noCalls);
  const total = noCalls();
  for (const mark of marks) {
    const index = Math.min(spanCount - 1, Math.floor(((mark.time - from) / (to - from)) * spanCount));
    for (const counts of [spans[index] ?? noCalls(), total]) {
      counts.calls++;
      if (['error', 'interrupted', 'unknown'].includes(mark.outcome)) counts.failed++;
      if (mark.outcome === 'refused') counts.refused++;
      if (mark.isChange) counts.changes++;
    }
  }
  return { from, to, spans, total, gap };
}
