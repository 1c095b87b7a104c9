// Copies what the file store holds into the database. The files stay as they are, and nothing is copied twice.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isActive } from '../../catalog/task.ts';
import { namesIn } from '../files/folder.ts';
import { linesNewestFirst } from '../files/history-files.ts';
import { parsed } from '../files/history-search.ts';
import type { FileStores } from '../files/index.ts';
import type { Database } from './database.ts';
import { type Envelope, insertLines, repeatCounter } from './history-rows.ts';
import { storeNextChunk } from './output-rows.ts';
import { columnsOf } from './task-rows.ts';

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

/** An active task is left where its keeper writes. `active` names those. */
export async function importTasks({ query }: Database, files: FileStores): Promise<Tally & { active: string[] }> {
  const tally = { ...newTally(), active: [] as string[] };
  const unreported = namesIn(join(files.stateDir, 'unreported')).map((name) => name.split('.')[0]);
  for (const id of files.tasks.ids()) {
    const task = await files.tasks.get(id);
    if (!task?.caller) tally.unreadable++;
    else if (isActive(task)) tally.active.push(id);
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

export async function importOutput(database: Database, { stateDir }: FileStores): Promise<Tally> {
  const tally = newTally();
  for (const name of namesIn(join(stateDir, 'output'))) {
    const path = join(stateDir, 'output', name);
    const { size, mtime } = statSync(path);
    const whole = await database.query('select from sysgate_outputs where name = $1 and size >= $2', [name, size]);
    tally[whole.length > 0 ? 'known' : 'added']++;
    if (whole.length > 0) continue;
    while (await database.transaction((query) => storeNextChunk(query, name, path)));
    await database.query('update sysgate_outputs set written_at = $2 where name = $1', [name, mtime]);
  }
  return tally;
}
