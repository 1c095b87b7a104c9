// What becomes of the tasks of a gateway that has gone. Its row is removed, which leaves them without an owner. They
// then wait for a gateway that can find their jobs. One that waits in vain is lost, for good. Nothing is started again.
import { errorResult } from '../../catalog/content.ts';
import type { Handle } from '../../catalog/job.ts';
import { isAlive } from '../../process/identity.ts';
import { isActive, type Task } from '../task.ts';
import type { Database } from './database.ts';
import type { Replica } from './presence.ts';
import { LOCKS } from './schema.ts';
import { columnsOf, storedTaskOf, TASK_COLUMNS, TASK_TABLES, type TaskRow } from './task-rows.ts';

/** A task waits this many times the grace: ten minutes by default, in which a machine can restart. */
const GRACES_TO_WAIT = 120;
/** A call that has not run can simply be made again, so it waits only for a gateway that is slow to reconnect. */
const GRACES_IF_NEVER_RAN = 12;

const NEVER_RAN = 'The gateway stopped while the task was waiting. Call the tool again.';
const NOT_KNOWN =
  "The gateway that ran the task is gone, so the task's outcome is not known. It was not started again.";

interface OwnerlessRow extends TaskRow {
  readonly id: string;
  readonly last_owner: string | null;
  readonly folder: string | null;
  readonly heirs: 'any' | 'same folder' | 'none';
  readonly is_overdue: boolean;
}

/** A gateway that looks for tasks to take over. */
interface Claimant {
  readonly self: Replica;
  canAttach(handle: Handle): boolean;
  /** Whether a keeper has recorded the task in this gateway's folder. */
  isKeptHere(id: string): boolean;
}

export async function removeGoneReplicas(database: Database, self: Replica): Promise<void> {
  const { query, presence, graceMs } = database;
  const sameFolder = await query<Replica>('select id, process from sysgate_replicas where folder = $1', [self.folder]);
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

/** Whether `self` owns the task, or can again. A yes is also a sign of life, so it stays true for at least the grace. */
export async function confirmOwner({ query }: Database, self: Replica, id: string): Promise<boolean> {
  await query(
    'update sysgate_tasks set owner = $1, awaited_until = null where id = $2 and owner is null and last_owner = $1',
    [self.id, id],
  );
  const confirmed = await query(
    `update sysgate_replicas set seen_at = now()
    where id = $1 and exists (select from sysgate_tasks where id = $2 and owner = $1 and is_active) returning id`,
    [self.id, id],
  );
  return confirmed.length > 0;
}

const neverRan = (row: TaskRow, task: Task) =>
  row.stage !== null && task.status === 'pending' && task.approval?.verdict !== 'approved';

function fateOf(row: OwnerlessRow, { self, canAttach, isKeptHere }: Claimant): 'claim' | 'lose' | 'wait' {
  const task = storedTaskOf(row);
  if (row.last_owner === self.id) return 'claim';
  const isFromThisFolder = row.folder === self.folder;
  const isJobHere = isFromThisFolder && (row.heirs === 'same folder' || isKeptHere(row.id));
  // A task that was lost stays so. Its job is still followed, so that the history gets its true end.
  if (isJobHere) return 'claim';
  if (!isActive(task)) return row.lost_at ? 'wait' : 'claim';
  // In the end, a gateway that lacks some of its hosts follows the others.
  if (row.heirs === 'any') return (task.handle && canAttach(task.handle)) || row.is_overdue ? 'claim' : 'wait';
  return isFromThisFolder || row.is_overdue ? 'lose' : 'wait';
}

async function lose(database: Database, row: OwnerlessRow): Promise<void> {
  const task = storedTaskOf(row);
  const reason = neverRan(row, task) ? NEVER_RAN : NOT_KNOWN;
  const result = errorResult(task.latestOutput ? `${reason} Its last output:\n${task.latestOutput}` : reason);
  const lost: Task = {
    ...task,
    status: 'failed',
    message: undefined,
    finishedAt: database.presence.now(),
    result,
    wasInterrupted: true,
  };
  // Its gateway may only have been paused. It must either take the answer before this, or find no question after it.
  await database.transaction(async (query) => {
    const [question] = await query<{ stage: string }>('select stage from sysgate_questions where id = $1 for update', [
      row.id,
    ]);
    if ((question?.stage ?? null) !== row.stage) return;
    await query(
      `with lost as (
        update sysgate_tasks set task = $2, summary = $3, is_active = $4, lost_at = now(), latest_output = null
        where id = $1 and owner is null and is_active returning id
      ) delete from sysgate_questions where id in (select id from lost)`,
      columnsOf(lost),
    );
  });
}

/** Claims or gives up each task that has no owner, where it is time. Gives the IDs of those claimed from others. */
export async function settleOwnerlessTasks(database: Database, claimant: Claimant): Promise<string[]> {
  const { query, graceMs } = database;
  const { self } = claimant;
  const rows = await query<OwnerlessRow>(
    `select ${TASK_COLUMNS}, id, last_owner, folder, heirs,
      coalesce(lost_at, awaited_until, 'infinity') < now() as is_overdue
    from ${TASK_TABLES} where owner is null and not is_reported and (is_active or lost_at is null or folder = $1)`,
    [self.folder],
  );
  const taken: string[] = [];
  for (const row of rows) {
    const fate = fateOf(row, claimant);
    if (fate === 'lose') await lose(database, row);
    if (fate === 'wait' && row.awaited_until === null) {
      await query(
        `update sysgate_tasks set awaited_until = now() + $2 * interval '1 ms'
        where id = $1 and owner is null and awaited_until is null`,
        [row.id, (neverRan(row, storedTaskOf(row)) ? GRACES_IF_NEVER_RAN : GRACES_TO_WAIT) * graceMs],
      );
    }
    if (fate !== 'claim') continue;
    const claimed = await query(
      `update sysgate_tasks set owner = $2, last_owner = $2, folder = $3, awaited_until = null,
        lost_at = case when not is_active then lost_at end
      where id = $1 and owner is null returning id`,
      [row.id, self.id, self.folder],
    );
    if (claimed.length > 0 && row.last_owner !== self.id) taken.push(row.id);
  }
  return taken;
}
