// Kept output in the database: a row for each call, and its bytes in chunks.

import { type ReadRange, readRange } from '../../support/read-range.ts';
import type { OutputLimits } from '../stores.ts';
import { type OutputFacts, surplusOutputs } from '../surplus.ts';
import type { Query } from './database.ts';

const CHUNK_BYTES = 1024 * 1024;

/**
 * Stores the next chunk of the file at `path`, in a transaction, and gives whether more may follow. It goes on from
 * what the database has, so it can be repeated. `cutTo` first drops what lies past that many bytes.
 */
export async function storeNextChunk(query: Query, name: string, path: string, cutTo?: number): Promise<boolean> {
  const [row] = await query<{ size: string }>(
    'insert into sysgate_outputs (name) values ($1) on conflict (name) do update set name = $1 returning size',
    [name],
  );
  const stored = Number(row?.size);
  const start = Math.min(stored, cutTo ?? stored);
  if (start < stored) {
    await query('delete from sysgate_output_chunks where name = $1 and start >= $2', [name, start]);
    await query(
      `update sysgate_output_chunks set bytes = substring(bytes for ($2 - start)::int)
      where name = $1 and start + length(bytes) > $2`,
      [name, start],
    );
  }
  const { bytes, size } = await readRange(path, start, CHUNK_BYTES);
  const end = start + bytes.length;
  if (end > start) await query('insert into sysgate_output_chunks values ($1, $2, $3)', [name, start, bytes]);
  if (end !== stored)
    await query('update sysgate_outputs set size = $2, written_at = now() where name = $1', [name, end]);
  return end < size;
}

export function rangeReader(query: Query, name: string): ReadRange {
  return async (start, length) => {
    const rows = await query<{ size: string; start: string | null; bytes: Buffer | null }>(
      `select size, start, bytes from sysgate_outputs as output left join sysgate_output_chunks as chunk
        on chunk.name = output.name and start > $2::bigint - $4 and start + length(bytes) > $2 and start < $2 + $3::bigint
      where output.name = $1 order by start`,
      [name, start, length, CHUNK_BYTES],
    );
    const skipped = start - Number(rows[0]?.start ?? start);
    const bytes = Buffer.concat(rows.flatMap((row) => row.bytes ?? [])).subarray(skipped, skipped + length);
    return { bytes, size: Number(rows[0]?.size ?? 0) };
  };
}

export async function pruneOutputs(query: Query, limits: OutputLimits, takenBytes: number): Promise<void> {
  const outputs = await query<OutputFacts>(
    `select name, size::float8 as bytes, extract(epoch from now() - written_at)::float8 * 1000 as "ageMs",
      case is_active when true then 'active' when false then 'finished' end as task
    from sysgate_outputs left join sysgate_tasks on id = split_part(name, '.', 1)`,
  );
  const surplus = surplusOutputs(outputs, limits, takenBytes);
  if (surplus.length > 0) await query('delete from sysgate_outputs where name = any($1)', [surplus]);
}
