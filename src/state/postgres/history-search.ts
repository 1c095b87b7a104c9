import { type AuditLine, asCall, type HistoryEntry, type HistoryFilter, idOf, isChange } from '../../audit/history.ts';
import { BadQueryError } from '../../audit/history-query.ts';
import type { Query } from './database.ts';
import { indexed } from './history-rows.ts';
import { LOCKS } from './schema.ts';

/** The first is enough for a page, and to see that there is another. */
const FIRST_BATCH = 64;
const LATER_BATCH = 1000;
const CURSOR = /^(?:(?<place>\d{1,18})~(?<serial>\d{1,18}))?(?:@(?<top>\d{1,18}))?$/;

interface Row {
  readonly line: string;
  readonly later_line: string | null;
  readonly cursor: string;
  readonly is_interrupted: boolean;
}

/** A replica holds its lock for as long as it lives and is connected. */
const IS_INTERRUPTED = `(outcome = 'started' and task is null and writer not in (
  select id::text from sysgate_replicas join pg_locks on objid = number::oid
  where locktype = 'advisory' and classid = ${LOCKS.replica}
    and database = (select oid from pg_database where datname = current_database())
))`;

/** For each call that has had a line since the row `top`, the line that stood for it then. */
const replacedSince = (top: string) => `(
  select distinct on (call) earlier.*, latest.line as later_line
  from sysgate_history as latest join sysgate_history as earlier using (call)
  where latest.is_latest and latest.serial > ${top} and earlier.serial <= ${top}
  order by call, earlier.finality desc, earlier.place desc, earlier.serial desc
) as replaced`;

function statementFor(filter: HistoryFilter, limit: number) {
  const { id, since, until, callers, tool, host, outcome, changes, after = '' } = filter;
  const cursor = CURSOR.exec(after)?.groups;
  if (!cursor) throw new BadQueryError('"after" is not from this history. Use the one that the last page gave.');
  const values: unknown[] = [];
  const parameter = (value: unknown) => `$${values.push(value)}`;
  const top = cursor.top ? `${parameter(cursor.top)}::bigint` : '(select max(serial) from sysgate_history)';
  const conditions = cursor.top ? [`serial + 0 <= ${top}`] : ['true'];
  if (id !== undefined) conditions.push(`(call = ${parameter(indexed(id))} or task = ${parameter(indexed(id))})`);
  if (callers) conditions.push(`caller = any(${parameter(callers.map(indexed))})`);
  if (tool !== undefined) conditions.push(`tool = ${parameter(indexed(tool))}`);
  if (outcome === 'interrupted') conditions.push(`(outcome = 'interrupted' or ${IS_INTERRUPTED})`);
  else if (outcome !== undefined) conditions.push(`outcome = ${parameter(indexed(outcome))}`);
  if (outcome === 'started') conditions.push(`not ${IS_INTERRUPTED}`);
  if (host !== undefined) conditions.push(`hosts @> ${parameter([indexed(host)])}`);
  // This passes every change, and a few other lines.
  if (changes) conditions.push(`(line like '%"changes":true%' or line not like '%"changes":false%')`);
  // The bounds on `place` let a search start and stop in the index. A line's place is far past its time only if a
  // clock was set back, and those few lines have an index of their own.
  if (since) {
    const time = `${parameter(since.getTime())}::bigint`;
    conditions.push(`time_ms + 0 >= ${time} and place >= ${time} * 1000`);
  }
  if (until) {
    const time = `${parameter(until.getTime())}::bigint`;
    const displaced = `select max(place + 0) from sysgate_history where place / 1000 > time_ms + 1000 and time_ms < ${time}`;
    conditions.push(`time_ms + 0 < ${time} and place <= greatest((${time} + 1001) * 1000, (${displaced}))`);
  }
  if (cursor.place) conditions.push(`(place, serial) < (${parameter(cursor.place)}, ${parameter(cursor.serial)})`);

  const newestFirst = `order by place desc, serial desc limit ${parameter(limit)}`;
  const select = (source: string, laterLine: string, ...more: string[]) =>
    `select place, serial, line, ${laterLine} as later_line, ${IS_INTERRUPTED} as is_interrupted,
      place || '~' || serial || '@' || ${top} as cursor
    from ${source} where ${[...conditions, ...more].join(' and ')} ${newestFirst}`;
  const current = select('sysgate_history', 'null::text', id === undefined ? 'is_latest' : 'true');
  const keepsPlaces = cursor.top && id === undefined;
  const text = keepsPlaces
    ? `(${current}) union all (${select(replacedSince(top), 'later_line')}) ${newestFirst}`
    : current;
  return { text, values };
}

export async function* searchHistory(
  query: Query,
  filter: HistoryFilter,
  signal?: AbortSignal,
): AsyncGenerator<HistoryEntry> {
  let { after } = filter;
  for (let limit = FIRST_BATCH; ; limit = LATER_BATCH) {
    signal?.throwIfAborted();
    const { text, values } = statementFor({ ...filter, after }, limit);
    const rows = await query<Row>(text, values);
    for (const row of rows) {
      const line: AuditLine = JSON.parse(row.line);
      if (filter.changes && !isChange(asCall(line))) continue;
      const laterLine: AuditLine | undefined = row.later_line ? JSON.parse(row.later_line) : undefined;
      yield { id: idOf(line), line, laterLine, cursor: row.cursor, isInterrupted: row.is_interrupted };
    }
    if (rows.length < limit) return;
    after = rows.at(-1)?.cursor;
  }
}
