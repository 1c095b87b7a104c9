// An audit line as its row holds it.
import { type AuditLine, asCall, idOf, mayHaveOtherLines } from '../../audit/history.ts';
import { digestOf } from '../../support/digest.ts';
import type { Database, Query } from './database.ts';
import { LOCKS } from './schema.ts';

const MAX_INDEXED_LENGTH = 300;

/** A line, with what its writer adds so that it is stored once and in order. */
export interface Envelope {
  readonly line: AuditLine;
  /** Empty for a line from an audit file. */
  readonly writer: string;
  /** How many equal lines its writer had before it. */
  readonly repeat: number;
  readonly place: number;
  /** The line's time by the database's clock. The line as it was written still tells whether it is stored already. */
  readonly timeMs?: number;
}

/** A name in a form that an index can hold: with no NUL, and not too long. An ordinary name stays as it is. */
export function indexed(name: string): string {
  const escaped = JSON.stringify(String(name)).slice(1, -1);
  return escaped.length > MAX_INDEXED_LENGTH ? digestOf(name) : escaped;
}

/** Counts equal lines, such as two refusals in one millisecond. Lines with one time must come together. */
export function repeatCounter(): (line: AuditLine, text: string) => number {
  let time = '';
  const counts = new Map<string, number>();
  return (line, text) => {
    if (line.time !== time) counts.clear();
    time = line.time;
    const repeat = counts.get(text) ?? 0;
    counts.set(text, repeat + 1);
    return repeat;
  };
}

/**
 * Which line of a call stands for it, whatever the order in which they arrive: an end outranks a start or a verdict,
 * and an end that is known outranks the failure of a task that was only lost.
 */
function finalityOf({ kind, outcome, exitCode, hosts }: AuditLine): number {
  if (kind === 'approval' || outcome === 'started') return 0;
  if (outcome === 'interrupted') return 1;
  const hasFailed = outcome === 'error' || outcome === 'unknown';
  return hasFailed && exitCode === undefined && !hosts ? 1 : 2;
}

function rowOf({ line, writer, repeat, place, timeMs = Date.parse(line.time) }: Envelope) {
  const call = idOf(line);
  const finality = finalityOf(line);
  // A gateway that is killed just after it wrote a task's end leaves the next owner to write that again.
  const isEndOfTask = line.kind === 'tool' && finality > 0 && line.task === call;
  // A later line that settles its change is no such repeat.
  const states = line.change?.parts.map(({ state }) => state) ?? [];
  return {
    fingerprint: digestOf(isEndOfTask ? [call, line.outcome, line.exitCode, ...states] : [line, repeat]),
    writer: isEndOfTask ? '' : writer,
    place,
    time_ms: timeMs,
    call: indexed(call),
    task: line.task && indexed(line.task),
    finality,
    caller: line.caller && indexed(line.caller),
    tool: line.name && indexed(line.name),
    outcome: indexed(asCall(line).outcome),
    hosts: line.hosts?.map(({ name }) => indexed(name)),
    line: JSON.stringify({ ...line, time: new Date(timeMs).toISOString() }),
  };
}

const COLUMNS = 'fingerprint, writer, place, time_ms, call, task, finality, caller, tool, outcome, hosts, line';

/** Gives how many lines were new. One from an audit file is not new if any writer has stored it. */
export function insertLines(database: Database, envelopes: readonly Envelope[]): Promise<number> {
  const rows = envelopes.map(rowOf);
  const calls = envelopes.filter(({ line }) => mayHaveOtherLines(line)).map(({ line }) => indexed(idOf(line)));
  const insert = async (query: Query) => {
    const [added] = await query<{ count: string }>(
      `with added as (
        insert into sysgate_history (${COLUMNS})
        select ${COLUMNS} from json_populate_recordset(null::sysgate_history, $1) as new
        where writer <> '' or not exists (select from sysgate_history where fingerprint = new.fingerprint)
        on conflict do nothing returning 1
      ) select count(*) from added`,
      [JSON.stringify(rows)],
    );
    return Number(added?.count);
  };
  if (calls.length === 0) return insert(database.query);
  return database.transaction(async (query) => {
    const count = await insert(query);
    await query(
      `update sysgate_history set is_latest = false where is_latest and serial in (
        select serial from (
          select serial, row_number() over (partition by call order by finality desc, place desc, serial desc) as rank
          from sysgate_history where call = any($1)
        ) as lines where rank > 1
      )`,
      [calls],
    );
    return count;
  }, LOCKS.history);
}
