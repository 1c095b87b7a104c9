// How long the shared data is kept. Replicas may differ, as while a config is rolled out or after a slip in one. Then the
// most generous holds, so that no replica removes what another still counts on.
import type { OutputLimits } from '../stores.ts';
import type { Query } from './database.ts';

export interface Retention extends OutputLimits {
  /** 0 keeps it for ever. */
  readonly historyDays: number;
}

/** A replica counts for a day after it was last heard of, so that its restart costs nothing. */
const SHARE = `
  with own as (
    insert into sysgate_retention (folder, history_days, seconds, bytes) values ($1, $2, $3, $4)
    on conflict (folder) do update set history_days = $2, seconds = $3, bytes = $4, seen_at = now() returning *
  ), wishes as (
    select * from own
    union all select * from sysgate_retention where folder <> $1 and seen_at > now() - interval '1 day'
  )
  select case min(history_days) when 0 then 0 else max(history_days) end as "historyDays",
    max(seconds) as "retentionSeconds", max(bytes) as "maxKeptTotalBytes"
  from wishes`;

/** Tells the others what the replica with this state folder asks for, and gives what holds for all. */
export async function sharedRetention(query: Query, folder: string, own: Retention): Promise<Retention> {
  const { historyDays, retentionSeconds, maxKeptTotalBytes } = own;
  const [agreed] = await query<Partial<Retention>>(SHARE, [folder, historyDays, retentionSeconds, maxKeptTotalBytes]);
  return { ...own, ...agreed };
}
