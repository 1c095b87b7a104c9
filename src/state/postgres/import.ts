// Copies what the file store holds into the database. The files stay as they are, and nothing is copied twice.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../files/folder.ts';
import { linesNewestFirst } from '../files/history-files.ts';
import { parsed } from '../files/history-search.ts';
import type { FileStores } from '../files/index.ts';
import { isActive, type Task } from '../task.ts';
import type { Database } from './database.ts';
import { type Envelope, insertLines, repeatCounter } from './history-rows.ts';
import { storeNextChunk } from './output-rows.ts';
import { columnsOf, heirsOf } from './task-rows.ts';

const BATCH = 1000;

export interface Tally {
  added: number;
  known: number;
  unreadable: number;
}

const newTally = (): Tally => ({ added: 0, known: 0, unreadable: 0 });

/** Reads the rotated copies too. `oldest` is the time of the oldest line. */
export async function importAuditFile(database: Database, path: string): Promise<Tally & { oldest: number }> {
  const tally = { ...newTally(), oldest: Date.now() };
  const repeatOf = repeatCounter();
  let place = 0;
  const envelopeOf = (text: string): Envelope[] => {
    const line = parsed(text);
    if (!line && text.trim()) tally.unreadable++;
    if (!line) return [];
    const time = Date.parse(line.time);
    tally.oldest = Math.min(tally.oldest, time);
    // Lines come newest first, so those of one millisecond count down from its end.
    place = Math.floor(place / 1000) === time ? Math.max(place - 1, time * 1000) : time * 1000 + 999;
    return [{ line, writer: '', repeat: repeatOf(line, text), place }];
  };
  for await (const texts of linesNewestFirst(path)) {
    for (let start = 0; start < texts.length; start += BATCH) {
      const envelopes = texts.slice(start, start + BATCH).flatMap(envelopeOf);
      const added = await insertLines(database, envelopes);
      tally.added += added;
      tally.known += envelopes.length - added;
    }
  }
  // Searches are slow until the planner knows what the table now holds.
  if (tally.added > 0) await database.query('analyze sysgate_history');
  return tally;
}

/** The tasks that have not ended, by what will record their end. */
export interface Unfinished {
  /** A process that is alive, in the state folder. */
  readonly attended: string[];
  /** Any replica, since their jobs are on other hosts and their gateway has stopped. */
  readonly onHosts: Task[];
  /** Only a gateway that starts on the state folder's files. */
  readonly unattended: string[];
}

function noteUnfinished(task: Task, files: FileStores, { attended, onHosts, unattended }: Unfinished): void {
  if (files.tasks.hasLiveOwner(task.id)) attended.push(task.id);
  else if (heirsOf(task) === 'any') onHosts.push(task);
  else unattended.push(task.id);
}

/** Copies the tasks that have ended, and names the rest. */
export async function importTasks({ query }: Database, files: FileStores): Promise<Tally & Unfinished> {
  const tally: Tally & Unfinished = { ...newTally(), attended: [], onHosts: [], unattended: [] };
  const unreported = namesIn(join(files.stateDir, 'unreported')).map((name) => name.split('.')[0]);
  for (const id of files.tasks.ids()) {
    const task = await files.tasks.get(id);
    if (!task?.caller) tally.unreadable++;
    else if (isActive(task)) noteUnfinished(task, files, tally);
    else {
      const added = await query(
        `insert into sysgate_tasks (id, task, summary, is_active, is_reported) values ($1, $2, $3, $4, $5)
        on conflict do nothing returning id`,
        [...columnsOf(task), !unreported.includes(id)],
      );
      tally[added.length > 0 ? 'added' : 'known']++;
    }
  }
  return tally;
}

/**
 * Stores running tasks without an owner, so that a replica inherits them at once: their output must be there first.
 * Their files will always read as running, so the history tells whether one has ended and been dropped since.
 */
export async function importTasksOnHosts({ query }: Database, tasks: readonly Task[]): Promise<Tally> {
  const tally = newTally();
  for (const task of tasks) {
    const added = await query(
      `insert into sysgate_tasks (id, task, summary, is_active, heirs, is_cancel_requested)
      select $1, $2, $3, $4, 'any', $5 where not exists (select from sysgate_history where call = $1 and finality > 0)
      on conflict do nothing returning id`,
      [...columnsOf(task), task.status === 'stopping'],
    );
    tally[added.length > 0 ? 'added' : 'known']++;
  }
  return tally;
}

/** Whether the database has all of this output, or a replica has inherited its task and writes it now. */
async function needsNoCopy({ query }: Database, name: string, size: number): Promise<boolean> {
  const found = await query(
    `select where exists (select from sysgate_outputs where name = $1 and size >= $2)
      or exists (select from sysgate_tasks where id = split_part($1, '.', 1) and last_owner is not null)`,
    [name, size],
  );
  return found.length > 0;
}

export async function importOutput(database: Database, { stateDir }: FileStores): Promise<Tally> {
  const tally = newTally();
  for (const name of namesIn(join(stateDir, 'output'))) {
    const path = join(stateDir, 'output', name);
    const { size, mtime } = statSync(path);
    const isKnown = await needsNoCopy(database, name, size);
    tally[isKnown ? 'known' : 'added']++;
    if (isKnown) continue;
    while (await database.transaction((query) => storeNextChunk(query, name, path)));
    await database.query('update sysgate_outputs set written_at = $2 where name = $1', [name, mtime]);
  }
  return tally;
}
