// The history of a gateway that has neither an audit file nor a database. Any number of gateways append to one file in
// the state folder. Whichever finds it full renames it, and removes the oldest of the renamed files.
import { readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { AuditLine, History, HistoryEntry, HistoryFilter } from '../../audit/history.ts';
import { tryClaim } from '../../process/claim.ts';
import { FileHistory } from './history.ts';

const LIVE_NAME = 'calls.jsonl';
const FULL_NAME = /^calls\.jsonl-(\d+)$/;
/** The history is cut back by this share of its limit at a time. */
const FILE_SHARE = 1 / 8;
/** A read's line waits this long for others, so that no read waits for the disk. */
const BATCH_MS = 50;

export const historyFileIn = (stateDir: string): string => join(stateDir, 'history', LIVE_NAME);

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

const mayWait = ({ changes, approval, task }: AuditLine) => changes === false && !approval && !task;

export class FolderHistory implements History {
  readonly #path: string;
  readonly #file: FileHistory;
  readonly #batch: { line: AuditLine; resolve(): void; reject(error: unknown): void }[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly stateDir: string,
    private readonly maxBytes: number,
  ) {
    this.#path = historyFileIn(stateDir);
    this.#file = new FileHistory(this.#path);
  }

  append(line: AuditLine): Promise<void> {
    const written = new Promise<void>((resolve, reject) => this.#batch.push({ line, resolve, reject }));
    if (mayWait(line)) this.#flushSoon();
    else this.flush();
    return written;
  }

  query(filter: HistoryFilter, signal?: AbortSignal): AsyncIterable<HistoryEntry> {
    this.flush();
    return this.#file.query(filter, signal);
  }

  readonly flush = (): void => {
    if (this.#timer) process.off('exit', this.flush);
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const batch = this.#batch.splice(0);
    if (batch.length === 0) return;
    try {
      this.#file.write(batch.map(({ line }) => line));
      for (const { resolve } of batch) resolve();
      if (this.#isFull()) this.#rotate();
    } catch (error) {
      // After a rotation that failed, these have resolved already, and the next write tries again.
      for (const { reject } of batch) reject(error);
    }
  };

  #flushSoon(): void {
    if (this.#timer) return;
    this.#timer = setTimeout(this.flush, BATCH_MS).unref();
    process.on('exit', this.flush);
  }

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
