import { callOf } from '../../audit/history.ts';
import { type HistoryQuery, parseFilter } from '../../audit/history-query.ts';
import { UserError } from '../../support/errors.ts';
import type { Visit } from '../site.ts';
import { historyOf, narrowed } from './history.ts';

const DEFAULT_SPAN_MS = 24 * 3600 * 1000;
const MAX_COUNTED = 100_000;

export interface Counts {
  calls: number;
  failed: number;
  refused: number;
}

interface Tally {
  readonly from: Date;
  readonly to: Date;
  /** Equal spans of time, oldest first. */
  readonly spans: readonly Counts[];
  readonly total: Counts;
  /** Earlier calls were not counted: there are too many, or they cannot be read. */
  readonly isPartial: boolean;
}

const noCalls = (): Counts => ({ calls: 0, failed: 0, refused: 0 });

/** Counts the calls that a query finds. Without `since`, those of one day. */
export async function tally(visit: Visit, query: HistoryQuery, spanCount: number): Promise<Tally> {
  const filter = parseFilter({ ...query, after: undefined });
  const to = filter.until ?? new Date();
  const from = filter.since ?? new Date(to.getTime() - DEFAULT_SPAN_MS);
  const spanMs = (to.getTime() - from.getTime()) / spanCount;
  const counted = { from, to, spans: Array.from({ length: spanCount }, noCalls), total: noCalls() };
  const entries = historyOf(visit).query(narrowed(visit, { ...filter, since: from, until: to }), visit.signal);
  try {
    for await (const entry of entries) {
      const line = callOf(entry);
      if (counted.total.calls === MAX_COUNTED) return { ...counted, isPartial: true };
      const span = counted.spans[Math.floor((Date.parse(line.time) - from.getTime()) / spanMs)] ?? noCalls();
      for (const counts of [span, counted.total]) {
        counts.calls++;
        if (line.outcome === 'error' || line.outcome === 'interrupted') counts.failed++;
        if (line.outcome === 'refused') counts.refused++;
      }
    }
  } catch (error) {
    if (error instanceof UserError) return { ...counted, isPartial: true };
    throw error;
  }
  return { ...counted, isPartial: false };
}
