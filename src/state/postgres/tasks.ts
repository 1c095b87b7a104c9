import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Handle } from '../../catalog/job.ts';
import { namesIn } from '../files/folder.ts';
import type { FileTaskStore } from '../files/tasks.ts';
import { type RoomCheck, TakenOver, type TaskChanges, type TaskStore } from '../stores.ts';
import {
  asStopping,
  isActive,
  isTaskId,
  oldestFirst,
  type StoredSummary,
  type Task,
  type TaskSummary,
} from '../task.ts';
import type { Database, Query } from './database.ts';
import { DatabaseDown } from './errors.ts';
import type { PostgresOutputStore } from './output.ts';
import type { Replica } from './presence.ts';
import { LOCKS } from './schema.ts';
import { confirmOwner, removeGoneReplicas, settleOwnerlessTasks } from './takeover.ts';
import { columnsOf, heirsOf, TASK_COLUMNS, TASK_TABLES, type TaskRow, taskOf } from './task-rows.ts';

interface Parts {
  readonly database: Database;
  readonly self: Replica;
  /** Where this machine's keepers record their jobs. */
  readonly kept: FileTaskStore;
  readonly output: PostgresOutputStore;
  /** Holds an empty file for each request to cancel that the database does not have yet. */
  readonly cancelsFolder: string;
  /** Resolves once the audit lines so far are in the database. */
  flushHistory(): Promise<void>;
}

async function listWhere(condition: string, query: Query): Promise<StoredSummary[]> {
  const rows = await query<{ summary: string; is_stopping: boolean; bytes: number }>(
    `select summary, is_active and is_cancel_requested as is_stopping, octet_length(task) as bytes
    from sysgate_tasks where ${condition}`,
  );
  const summaries = rows.map(({ summary, is_stopping, bytes }) => {
    const task: TaskSummary = JSON.parse(summary);
    return { ...(is_stopping ? asStopping(task) : task), recordBytes: bytes };
  });
  return summaries.sort(oldestFirst);
}

/** A change waits for as long as the database is down. A detached job holds on to its result until then. */
export class PostgresTaskStore implements TaskStore {
  /** The tasks that this gateway has yet to report, as it last wrote them. */
  readonly #own = new Map<string, Task>();
  /** Tasks that were refused because the database did not answer, and which it may have stored all the same. */
  readonly #doubtful = new Set<string>();
  #isTakingOver = false;

  constructor(private readonly parts: Parts) {}

  now(): number {
    return this.parts.database.presence.now();
  }

  async admit(task: Task, requireRoom: RoomCheck): Promise<void> {
    const { database, self } = this.parts;
    const add = async (query: Query) => {
      await this.#removeDoubtful(query);
      requireRoom(await listWhere('is_active', query));
      this.#own.set(task.id, task);
      await query(
        `insert into sysgate_tasks (id, task, summary, is_active, owner, last_owner, folder)
        values ($1, $2, $3, $4, $5, $5, $6)`,
        [...columnsOf(task), self.id, self.folder],
      );
    };
    try {
      await database.transaction(add, LOCKS.admission);
      this.#doubtful.delete(task.id);
    } catch (error) {
      if (this.#own.delete(task.id)) this.#doubtful.add(task.id);
      if (error instanceof DatabaseDown) error.message += ' Nothing was started.';
      throw error;
    }
  }

  async get(id: string): Promise<Task | undefined> {
    if (!isTaskId(id)) return undefined;
    const [row] = await this.parts.database.query<TaskRow>(`select ${TASK_COLUMNS} from ${TASK_TABLES} where id = $1`, [
      id,
    ]);
    return row && taskOf(row);
  }

  list(): Promise<StoredSummary[]> {
    return listWhere('true', this.parts.database.query);
  }

  async update(id: string, changes: TaskChanges): Promise<void> {
    const { database, kept, output } = this.parts;
    const before = this.#own.get(id);
    if (!before || !isActive(before)) return;
    const task = { ...before, ...changes };
    await database.persist(async () => {
      // Whoever reads the end, or takes the job over, must find the output up to here.
      if (changes.finishedAt || changes.handle) await output.send(id, task.caller);
      await this.#write(task);
    });
    this.#own.set(id, task);
    if (isActive(task)) return;
    await kept.remove(id);
    output.forget(id, task.caller);
  }

  async isStillOwn(id: string): Promise<boolean> {
    const { database, self } = this.parts;
    return database.persist(() => confirmOwner(database, self, id));
  }

  async setLatestOutput(id: string, text: string): Promise<void> {
    const { database, self } = this.parts;
    await database.query(
      'update sysgate_tasks set latest_output = $3 where id = $1 and last_owner = $2 and is_active',
      [id, self.id, Buffer.from(text)],
    );
  }

  /** For this gateway's own task, the request is noted on this machine first, so that it outlasts an outage and a restart. */
  async requestCancel(id: string): Promise<void> {
    const { cancelsFolder } = this.parts;
    try {
      if (this.#own.has(id)) {
        mkdirSync(cancelsFolder, { recursive: true, mode: 0o700 });
        writeFileSync(join(cancelsFolder, id), '', { mode: 0o600 });
      }
    } catch {
      // On a full disk, the database may still take it.
    }
    await this.#sendCancel(id);
  }

  async sendCancels(): Promise<void> {
    for (const id of namesIn(this.parts.cancelsFolder)) await this.#sendCancel(id);
  }

  watch(id: string, onChange: () => void): () => void {
    return this.parts.database.presence.watch(id, onChange);
  }

  async remove(id: string): Promise<void> {
    await this.parts.database.query('delete from sysgate_tasks where id = $1', [id]);
  }

  /** A lost task stays unreported, since its true end may still come, for the history. */
  async markReported(id: string): Promise<void> {
    const { database, flushHistory } = this.parts;
    const hasEnded = this.#own.get(id)?.finishedAt !== undefined;
    const column = hasEnded ? 'is_reported' : 'is_loss_reported';
    await database.persist(async () => {
      await flushHistory();
      await database.query(`update sysgate_tasks set ${column} = true where id = $1`, [id]);
    });
    if (hasEnded) this.#own.delete(id);
  }

  /** Two askers may get the same lost task. The history takes its line once. */
  async takeOver(canAttach: (handle: Handle) => boolean): Promise<Task[]> {
    if (this.#isTakingOver || this.parts.database.presence.whyDown) return [];
    this.#isTakingOver = true;
    try {
      return await this.#takeOver(canAttach);
    } finally {
      this.#isTakingOver = false;
    }
  }

  async #sendCancel(id: string): Promise<void> {
    const { database, cancelsFolder } = this.parts;
    await database.query('update sysgate_tasks set is_cancel_requested = true where id = $1', [id]);
    rmSync(join(cancelsFolder, id), { force: true });
  }

  async #takeOver(canAttach: (handle: Handle) => boolean): Promise<Task[]> {
    const { database, self, kept } = this.parts;
    await this.sendCancels();
    await removeGoneReplicas(database, self);
    const isKeptHere = (id: string) => kept.stateOf(id) !== undefined;
    for (const id of await settleOwnerlessTasks(database, { self, canAttach, isKeptHere })) this.#own.delete(id);
    if (this.#doubtful.size > 0) await database.transaction((query) => this.#removeDoubtful(query), LOCKS.admission);
    // Read apart from the claim, whose answer may have been lost on the way.
    const rows = await database.query<TaskRow & { is_loss_reported: boolean }>(
      `select ${TASK_COLUMNS}, is_loss_reported from ${TASK_TABLES}
      where (owner = $1 and not is_reported and id <> all($2))
        or (lost_at is not null and not is_active and not is_loss_reported)`,
      [self.id, [...this.#own.keys()]],
    );
    return rows.flatMap((row) => {
      const task = taskOf(row);
      if (this.#own.has(task.id) || this.#doubtful.has(task.id)) return [];
      if (row.lost_at && !row.is_loss_reported) return task;
      const toFollow: Task = row.lost_at
        ? { ...task, status: 'running', result: undefined, finishedAt: undefined }
        : task;
      // A keeper has the job, and its gateway went before it could store the handle.
      const found = isActive(toFollow) ? { ...toFollow, handle: task.handle ?? { kind: 'local' } } : task;
      this.#own.set(task.id, found);
      return found;
    });
  }

  async #write(task: Task): Promise<void> {
    const { database, self } = this.parts;
    const written = await database.query(
      `update sysgate_tasks set task = $2, summary = $3, is_active = $4, heirs = $5,
        lost_at = null, latest_output = case when $4 then latest_output end
      where id = $1 and last_owner = $6 and is_active returning id`,
      [...columnsOf(task), heirsOf(task), self.id],
    );
    if (written.length > 0) return;
    const others = await database.query('select from sysgate_tasks where id = $1 and last_owner <> $2', [
      task.id,
      self.id,
    ]);
    if (others.length === 0) return;
    this.#own.delete(task.id);
    throw new TakenOver();
  }

  /** Under the admission lock, by which time the doubtful transaction has ended one way or the other. */
  async #removeDoubtful(query: Query): Promise<void> {
    const ids = [...this.#doubtful];
    if (ids.length === 0) return;
    const removed = await query<{ id: string }>('delete from sysgate_tasks where id = any($1) returning id', [ids]);
    // This removal may fail to commit too, so an ID is dropped only once it is seen to be absent.
    for (const id of ids) if (!removed.some((row) => row.id === id)) this.#doubtful.delete(id);
  }
}
