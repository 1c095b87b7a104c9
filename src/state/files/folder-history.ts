// The history of a gateway that has neither an audit file nor a database. Any number of gateways append to one file in
// the state folder. Whichever finds it full renames it, and removes the oldest of the renamed files.
import { closeSync, openSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  type AuditLine,
  type History,
  type HistoryEntry,
  type HistoryFilter,
  mayHaveOtherLines,
} from '../../audit/history.ts';
import { tryClaim } from '../../process/claim.ts';
import { codeOf } from '../../support/errors.ts';
import { createStateFolder } from './folder.ts';
import { FileHistory } from './history.ts';

const LIVE_NAME = 'calls.jsonl';
const FULL_NAME = /^calls\.jsonl-(\d+)$/;
/** The history is cut back by this share of its limit at a time. */
const FILE_SHARE = 1 / 8;
/**
 * To keep calls quick, a gateway writes in turns. The file stays open for a turn, and the lines of reads wait for its
 * end. A turn lasts this long, or until it has written this share of the limit.
 */
const TURN_MS = 50;
const TURN_SHARE = 1 / 256;

export const historyFileIn = (stateDir: string): string => join(stateDir, 'history', LIVE_NAME);

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

const mayWait = (line: AuditLine) => line.changes === false && !mayHaveOtherLines(line);

export class FolderHistory implements History {
  readonly #path: string;
  readonly #file: FileHistory;
  readonly #batch: { line: AuditLine; resolve(): void; reject(error: unknown): void }[] = [];
  #timer: NodeJS.Timeout | undefined;
  #descriptor: number | undefined;
  #writtenInTurn = 0;

  constructor(
    private readonly stateDir: string,
    private readonly maxBytes: number,
  ) {
    this.#path = historyFileIn(stateDir);
    this.#file = new FileHistory(this.#path, stateDir, () => this.#open());
  }

  append(line: AuditLine): Promise<void> {
    if (!this.#timer) {
      this.#timer = setTimeout(this.#endTurn, TURN_MS).unref();
      process.on('exit', this.#endTurn);
    }
    const written = mayWait(line) ? this.#writeLater(line) : this.#writeNow(line);
    if (this.#writtenInTurn > this.maxBytes * TURN_SHARE) this.#endTurn();
    return written;
  }

  query(filter: HistoryFilter, signal?: AbortSignal): AsyncIterable<HistoryEntry> {
    this.#writeBatch();
    return this.#file.query(filter, signal);
  }

  flush(): void {
    if (this.#timer) this.#endTurn();
  }

  #writeLater(line: AuditLine): Promise<void> {
    return new Promise((resolve, reject) => this.#batch.push({ line, resolve, reject }));
  }

  async #writeNow(line: AuditLine): Promise<void> {
    this.#writeBatch();
    this.#writtenInTurn += this.#file.writeOrSpare(line);
  }

  #open(): number {
    try {
      this.#descriptor ??= openSync(this.#path, 'a', 0o600);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
      // Someone has cleared the folder since the gateway started.
      createStateFolder(this.stateDir);
      this.#descriptor = openSync(this.#path, 'a', 0o600);
    }
    return this.#descriptor;
  }

  #writeBatch(): void {
    const batch = this.#batch.splice(0);
    if (batch.length === 0) return;
    try {
      this.#writtenInTurn += this.#file.write(batch.map(({ line }) => line));
      for (const { resolve } of batch) resolve();
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }

  /** Closes the file, since another gateway may have renamed it, and sees to the limit. */
  readonly #endTurn = (): void => {
    process.off('exit', this.#endTurn);
    clearTimeout(this.#timer);
    this.#writeBatch();
    const descriptor = this.#descriptor;
    this.#timer = undefined;
    this.#descriptor = undefined;
    this.#writtenInTurn = 0;
    try {
      if (descriptor !== undefined) closeSync(descriptor);
      if (this.#isFull()) this.#rotate();
    } catch {
      // The lines are written, and the next turn tries again.
    }
  };

  #isFull(): boolean {
    return sizeOf(this.#path) >= this.maxBytes * FILE_SHARE;
  }

  #rotate(): void {
    const release = tryClaim(join(this.stateDir, 'lock'));
    if (!release) return;
    try {
      // Another gateway may have done it just now.
      if (!this.#isFull()) return;
      const numbers = readdirSync(join(this.stateDir, 'history')).flatMap((name) => FULL_NAME.exec(name)?.[1] ?? []);
      const newestFirst = numbers.map(Number).sort((a, b) => b - a);
      const next = (newestFirst[0] ?? 0) + 1;
      renameSync(this.#path, `${this.#path}-${next}`);
      let total = this.maxBytes * FILE_SHARE + sizeOf(`${this.#path}-${next}`);
      for (const path of newestFirst.map((number) => `${this.#path}-${number}`)) {
        total += sizeOf(path);
        if (total > this.maxBytes) rmSync(path, { force: true });
      }
    } finally {
      release();
    }
  }
}
