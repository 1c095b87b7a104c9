// What becomes of the tasks of a gateway that has gone. Its row is removed, which leaves them without an owner.
// A gateway that can find a task's job then inherits it. Any other task is marked as lost. Nothing is started again.
import { isAlive } from '../../process/identity.ts';
import type { Database } from './database.ts';
import type { Member } from './presence.ts';
import { LOCKS } from './schema.ts';

/** The tasks of a gateway that was stopped wait this many times the grace for it to start again. */
const GRACES_FOR_A_RESTART = 6;

export async function removeGoneReplicas(database: Database, self: Member): Promise<void> {
  const { query, presence, graceMs } = database;
  const sameFolder = await query<Member>('select id, process from sysgate_replicas where folder = $1', [self.folder]);
  const knownDead = sameFolder.filter((other) => other.id !== self.id && !isAlive(other.process)).map(({ id }) => id);
  // A restart of the database drops every lock. Only a gateway that has been back for the grace can judge the others.
  const canJudge = presence.connectedForMs > graceMs;
  await query(
    `delete from sysgate_replicas
    where (id = any($1) or ($2 and seen_at < now() - $3 * interval '1 ms'))
      and not exists (
        select from pg_locks
        where locktype = 'advisory' and classid = $4 and objid = number::oid
          and database = (select oid from pg_database where datname = current_database())
      )`,
    [knownDead, canJudge, graceMs, LOCKS.replica],
  );
}

/** Whether `self` owns the task. A yes is also a sign of life, so it stays true for at least the grace. */
export async function confirmOwner({ query }: Database, self: Member, id: string): Promise<boolean> {
  const confirmed = await query(
    `update sysgate_replicas set seen_at = now()
    where id = $1 and exists (select from sysgate_tasks where id = $2 and owner = $1 and is_active) returning id`,
    [self.id, id],
  );
  return confirmed.length > 0;
}

export const hasOwnerlessTasks = async ({ query }: Database): Promise<boolean> =>
  (await query('select from sysgate_tasks where owner is null and not is_reported limit 1')).length > 0;

/**
 * Makes `self` the owner of the ownerless tasks that it can finish or report. Gives the IDs of those that it has
 * inherited, as against its own, which the others had given up on. `keptHere` are the tasks that its folder has a record of.
 */
export async function claimTasks({ query }: Database, self: Member, keptHere: readonly string[]): Promise<string[]> {
  const claim = `update sysgate_tasks set owner = $1, last_owner = $1, folder = $2, lost_at = null, awaited_until = null
    where owner is null and not is_reported`;
  await query(`${claim} and last_owner = $1`, [self.id, self.folder]);
  const inherited = await query<{ id: string }>(
    `${claim} and last_owner is distinct from $1
      and (not is_active or heirs = 'any' or (folder = $2 and (heirs = 'same folder' or id = any($3))))
    returning id`,
    [self.id, self.folder, keptHere],
  );
  return inherited.map(({ id }) => id);
}

export async function markLostTasks({ query }: Database): Promise<void> {
  await query(
    `update sysgate_tasks set lost_at = now()
    where owner is null and is_active and lost_at is null and (heirs = 'none' or (
      heirs = 'same folder' and coalesce(awaited_until < now(), true)
        and folder not in (select folder from sysgate_replicas)
    ))`,
  );
}

export async function leave({ query, graceMs }: Database, self: Member): Promise<void> {
  await query("update sysgate_tasks set awaited_until = now() + $2 * interval '1 ms' where owner = $1 and is_active", [
    self.id,
    GRACES_FOR_A_RESTART * graceMs,
  ]);
  await query('delete from sysgate_replicas where id = $1', [self.id]);
}
