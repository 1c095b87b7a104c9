import { shown } from '../catalog/arguments.ts';
import { UserError } from '../support/errors.ts';
import { OUTCOMES } from './event.ts';
import type { HistoryFilter } from './history.ts';

/** What a person may ask of the history: the flags of `sysgate history`, and the API's parameters. */
export const QUERY_FIELDS = [
  'since',
  'until',
  'caller',
  'tool',
  'host',
  'outcome',
  'changes',
  'limit',
  'after',
] as const;

export type HistoryQuery = { readonly [Field in (typeof QUERY_FIELDS)[number]]?: string };

export class BadQueryError extends UserError {}

const DEFAULT_LIMIT = 50;
export const MAX_LIMIT = 1000;
const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const AGO = /^(\d{1,6}) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(z|[+-]\d\d:\d\d)?)?$/;

function timeFrom(words: string, now: Date): Date | undefined {
  const midnight = (daysAgo: number) => new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);
  if (words === 'now') return now;
  if (words === 'today') return midnight(0);
  if (words === 'yesterday') return midnight(1);

  const [, count, unit] = AGO.exec(words) ?? [];
  if (unit) {
    const seconds = Number(count) * UNIT_SECONDS[unit[0] as keyof typeof UNIT_SECONDS];
    return new Date(Math.max(0, now.getTime() - seconds * 1000));
  }

  const [, day, clock = '00:00', zone = ''] = DATE.exec(words) ?? [];
  // Date would take 30 February for a day in March.
  const dayExists = day && new Date(day).toJSON()?.startsWith(day);
  return dayExists ? new Date(`${day}T${clock}${zone.toUpperCase()}`) : undefined;
}

/** A time with no zone is in this process's. */
export function parseTime(field: string, text: string, now = new Date()): Date {
  const time = timeFrom(text.trim().toLowerCase(), now);
  if (time && !Number.isNaN(time.getTime())) return time;
  throw new BadQueryError(
    `"${field}" cannot be ${shown(text)}. Write today, yesterday, a span such as 30m, 2h or 7d, or a date such as 2026-12-01 or "2026-12-01 09:30".`,
  );
}

/** Whether a time, such as "yesterday", means another one later. */
export const isRelative = (text: string): boolean => !DATE.test(text.trim().toLowerCase());

export function parseLimit(text: string | undefined, most = MAX_LIMIT): number {
  const limit = text ? Number(text) : DEFAULT_LIMIT;
  if (Number.isInteger(limit) && limit >= 1 && limit <= most) return limit;
  throw new BadQueryError(`"limit" cannot be ${shown(text)}. Write a whole number from 1 to ${most}.`);
}

/** "ops" finds that person however they were recognised. */
const namesFor = (caller: string) => [caller, `token:${caller}`, `jwt:${caller}`, `proxy:${caller}`];

/** An empty field, as a form sends it, is no condition. */
export function parseFilter(query: HistoryQuery): HistoryFilter {
  const { since, until, caller, tool, host, outcome, changes, after } = query;
  if (changes && changes !== 'true' && changes !== 'false') {
    throw new BadQueryError(`"changes" cannot be ${shown(changes)}. Write true to list only changes.`);
  }
  if (outcome && !OUTCOMES.some((known) => known === outcome)) {
    throw new BadQueryError(`"outcome" cannot be ${shown(outcome)}. Use one of ${OUTCOMES.join(', ')}.`);
  }
  const from = since ? parseTime('since', since) : undefined;
  const to = until ? parseTime('until', until) : undefined;
  if (from && to && from >= to) {
    throw new BadQueryError('"since" must be before "until". A day begins at midnight, so name the next as "until".');
  }
  return {
    since: from,
    until: to,
    callers: caller ? namesFor(caller.trim()) : undefined,
    tool: tool?.trim() || undefined,
    host: host?.trim() || undefined,
    outcome: outcome || undefined,
    changes: changes === 'true' || undefined,
    after: after || undefined,
  };
}
