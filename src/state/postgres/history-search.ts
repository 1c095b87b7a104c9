import { type AuditLine, type HistoryEntry, type HistoryFilter, idOf } from '../../audit/history.ts';
import { BadQueryError } from '../../audit/history-query.ts';
import type { Query } from './database.ts';
import { indexed } from './history-rows.ts';
import { LOCKS } from './schema.ts';

/** The first is enough for a page, and to see that there is another. */
const FIRST_BATCH = 64;
const LATER_BATCH = 1000;
const CURSOR = /^(\d{1,18})~(\d{1,18})$/;

/** A replica holds its lock for as long as it lives and is connected. */
const IS_INTERRUPTED = `(outcome = 'started' and task is null and writer not in (
  select id::text from sysgate_replicas join pg_locks on objid = number::oid
  where locktype = 'advisory' and classid = ${LOCKS.replica}
    and database = (select oid from pg_database where datname = current_database())
))`;

function statementFor({ id, since, until, callers, tool, host, outcome, after }: HistoryFilter, limit: number) {
  const values: unknown[] = [];
  const parameter = (value: unknown) => `$${values.push(value)}`;
  const conditions: string[] = [];
  if (id === undefined) conditions.push('is_latest');
  else conditions.push(`(call = ${parameter(indexed(id))} or task = ${parameter(indexed(id))})`);
  if (callers) conditions.push(`caller = any(${parameter(callers.map(indexed))})`);
  if (tool !== undefined) conditions.push(`tool = ${parameter(indexed(tool))}`);
  if (outcome === 'interrupted') conditions.push(`(outcome = 'interrupted' or ${IS_INTERRUPTED})`);
  else if (outcome !== undefined) conditions.push(`outcome = ${parameter(indexed(outcome))}`);
  if (outcome === 'started') conditions.push(`not ${IS_INTERRUPTED}`);
  if (host !== undefined) conditions.push(`hosts @> ${parameter([indexed(host)])}`);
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
  if (after !== undefined) {
    const [, place, serial] = CURSOR.exec(after) ?? [];
    if (!place) throw new BadQueryError('"after" is not from this history. Use the one that the last page gave.');
    conditions.push(`(place, serial) < (${parameter(place)}, ${parameter(serial)})`);
  }
  const text = `select line, place || '~' || serial as cursor, ${IS_INTERRUPTED} as is_interrupted
    from sysgate_history where ${conditions.join(' and ')}
    order by place desc, serial desc limit ${parameter(limit)}`;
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
    const rows = await query<{ line: string; cursor: string; is_interrupted: boolean }>(text, values);
    for (const row of rows) {
      const line: AuditLine = JSON.parse(row.line);
      yield { id: idOf(line), line, cursor: row.cursor, isInterrupted: row.is_interrupted };
    }
    if (rows.length < limit) return;
    after = rows.at(-1)?.cursor;
  }
}
