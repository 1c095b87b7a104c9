// Output is written to a file on this machine, by the gateway or by a keeper, and sent on from there. So a command
// never waits for the database, and what it prints during an outage arrives afterwards.
import { appendFileSync, existsSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import type { KeptOutput } from '../../catalog/job.ts';
import { codeOf } from '../../support/errors.ts';
import type { ReadRange } from '../../support/read-range.ts';
import { becomes } from '../../support/waiting.ts';
import { namesIn } from '../files/folder.ts';
import type { FileStores } from '../files/index.ts';
import { keptOutputName } from '../files/output.ts';
import type { OutputLimits, OutputStore } from '../stores.ts';
import { isTaskId } from '../task.ts';
import type { Database } from './database.ts';
import { pruneOutputs, rangeReader, storeNextChunk } from './output-rows.ts';
import type { Replica } from './presence.ts';

/** A result can reach its client, and the client another replica, before the output has arrived. */
const ARRIVAL_MS = 300;
const ARRIVAL_POLL_MS = 50;

export class PostgresOutputStore implements OutputStore {
  readonly #folder: string;
  /** Each file's size and time when it was last sent. */
  readonly #sent = new Map<string, string>();
  /** The lengths to which outputs have yet to be cut back. */
  readonly #cuts = new Map<string, number>();
  /** Files that have been closed, and can go once they are sent unless they are a task's. */
  readonly #closed = new Set<string>();
  #takenBytes = 0;
  #sending: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly self: Replica,
    private readonly local: FileStores,
    private readonly sharedLimits: () => Promise<OutputLimits>,
  ) {
    this.#folder = join(local.stateDir, 'output');
  }

  write(id: string, caller: string, after?: number): KeptOutput {
    const name = keptOutputName(id, caller);
    this.#closed.delete(name);
    if (after !== undefined) this.#resumeAt(name, after);
    const file = this.local.output.write(id, caller, after);
    return {
      write: (chunk) => file.write(chunk),
      advice: () => file.advice(),
      close: () => {
        file.close();
        this.#closed.add(name);
        this.#inTurn(name).catch(() => {});
      },
    };
  }

  async read(id: string, caller: string): Promise<ReadRange | undefined> {
    if (!isTaskId(id)) return undefined;
    const { query } = this.database;
    const name = keptOutputName(id, caller);
    await this.send(id, caller);
    const exists = async () => (await query('select from sysgate_outputs where name = $1', [name])).length > 0;
    return (await becomes(exists, ARRIVAL_MS, undefined, ARRIVAL_POLL_MS)) ? rangeReader(query, name) : undefined;
  }

  async prune(takenBytes = this.#takenBytes): Promise<void> {
    this.#takenBytes = takenBytes;
    await pruneOutputs(this.database.query, await this.sharedLimits(), takenBytes);
  }

  /** Resolves once the database has all that this machine has of one call's output. */
  async send(id: string, caller: string): Promise<void> {
    const name = keptOutputName(id, caller);
    if (existsSync(join(this.#folder, name))) await this.#inTurn(name);
  }

  async sendChanged(): Promise<void> {
    const names = namesIn(this.#folder);
    for (const name of this.#sent.keys()) if (!names.includes(name)) this.#sent.delete(name);
    for (const name of names) {
      if (this.#closed.has(name) || this.#sent.get(name) !== this.#stampOf(name)) await this.#inTurn(name);
    }
  }

  /** Removes this machine's copy. */
  forget(id: string, caller: string): void {
    rmSync(join(this.#folder, keptOutputName(id, caller)), { force: true });
  }

  /** The first bytes may have been written on another machine. Here they are a hole, which is never sent. */
  #resumeAt(name: string, length: number): void {
    this.#cuts.set(name, length);
    try {
      appendFileSync(join(this.#folder, name), '', { mode: 0o600 });
      truncateSync(join(this.#folder, name), length);
    } catch {
      // Opening the file for the output meets the same fault, and tells the caller.
    }
  }

  #stampOf(name: string): string {
    const stats = statSync(join(this.#folder, name), { throwIfNoEntry: false });
    return stats ? `${stats.size} ${stats.mtimeMs}` : '';
  }

  #inTurn(name: string): Promise<void> {
    const sent = this.#sending.then(() => this.#sendFile(name));
    this.#sending = sent.catch(() => {});
    return sent.catch((error) => {
      if (codeOf(error) !== 'ENOENT') throw error;
    });
  }

  async #sendFile(name: string): Promise<void> {
    const path = join(this.#folder, name);
    const stamp = this.#stampOf(name);
    if (!stamp) return void this.#closed.delete(name);
    let isTask = false;
    for (let hasMore = true; hasMore; ) {
      const cut = this.#cuts.get(name);
      hasMore = await this.database.transaction(async (query) => {
        const [task] = await query<{ last_owner: string }>(
          "select last_owner from sysgate_tasks where id = split_part($1, '.', 1) for share",
          [name],
        );
        isTask = task !== undefined;
        // A gateway that wakes from a pause must not write over the next owner's work.
        return task && task.last_owner !== this.self.id ? false : storeNextChunk(query, name, path, cut);
      });
      if (this.#cuts.get(name) === cut) this.#cuts.delete(name);
    }
    this.#sent.set(name, stamp);
    if (this.#stampOf(name) !== stamp || !this.#closed.delete(name) || isTask) return;
    rmSync(path, { force: true });
    await this.prune();
  }
}
