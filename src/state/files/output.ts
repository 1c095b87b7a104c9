import { createHash } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fstatSync,
  ftruncateSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import type { KeptOutput } from '../../catalog/job.ts';
import { codeOf } from '../../support/errors.ts';
import { type ReadRange, readRange } from '../../support/read-range.ts';
import { formatBytes } from '../../support/units.ts';
import type { OutputLimits, OutputStore } from '../stores.ts';
import { isTaskId } from '../task.ts';

export const MAX_KEPT_OUTPUTS = 200;

/** The caller is part of the name, so that no one else can ask for the file. */
export const keptOutputName = (id: string, caller: string): string =>
  `${id}.${createHash('sha256').update(caller).digest('hex').slice(0, 32)}`;

const keptOutputPath = (stateDir: string, id: string, caller: string) =>
  join(stateDir, 'output', keptOutputName(id, caller));

/** Appends a call's output to a file, up to a limit. */
class OutputFile implements KeptOutput {
  #fd: number | undefined;
  #size = 0;
  #stoppedBy: string | undefined;

  constructor(
    private readonly id: string,
    path: string,
    private readonly maxBytes: number,
    private readonly onClose: () => void,
    after = Number.POSITIVE_INFINITY,
  ) {
    this.#attempt(() => {
      this.#fd = openSync(path, 'a', 0o600);
      if (after < fstatSync(this.#fd).size) ftruncateSync(this.#fd, after);
      this.#size = fstatSync(this.#fd).size;
    });
  }

  write(chunk: Buffer): void {
    const fd = this.#fd;
    if (fd === undefined || this.#stoppedBy) return;
    this.#attempt(() => {
      const fitting = chunk.subarray(0, Math.max(0, this.maxBytes - this.#size));
      for (let done = 0; done < fitting.length; ) {
        const written = writeSync(fd, fitting, done);
        done += written;
        this.#size += written;
      }
      if (fitting.length < chunk.length) this.#stoppedBy = 'limits.maxKeptOutputBytes';
    });
  }

  close(): void {
    const fd = this.#fd;
    if (fd === undefined) return;
    this.#fd = undefined;
    this.#attempt(() => closeSync(fd));
    this.onClose();
  }

  advice(): string {
    const reading = `call ReadOutput with id "${this.id}"`;
    if (!this.#stoppedBy) return `for all of it, ${reading}`;
    if (this.#size === 0) return `it could not be kept (${this.#stoppedBy})`;
    return `for the first ${formatBytes(this.#size)} (${this.#stoppedBy}), ${reading}`;
  }

  #attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#stoppedBy = codeOf(error) === 'ENOSPC' ? 'the disk is full' : `the disk gave ${codeOf(error)}`;
    }
  }
}

/** A file for each call's output, under `stateDir/output`. */
export class FileOutputStore implements OutputStore {
  constructor(
    private readonly stateDir: string,
    private readonly limits: OutputLimits,
    private readonly taskIds: () => readonly string[],
  ) {}

  write(id: string, caller: string, after?: number): KeptOutput {
    // A task's output counts towards no total, so only a call's can make a surplus. A failure is the next round's to log.
    const prune = () => this.taskIds().includes(id) || this.prune().catch(() => {});
    return new OutputFile(id, keptOutputPath(this.stateDir, id, caller), this.limits.maxKeptOutputBytes, prune, after);
  }

  async read(id: string, caller: string): Promise<ReadRange | undefined> {
    const path = keptOutputPath(this.stateDir, id, caller);
    return isTaskId(id) && existsSync(path) ? (start, length) => readRange(path, start, length) : undefined;
  }

  async prune(): Promise<void> {
    const folder = join(this.stateDir, 'output');
    const taskIds = new Set(this.taskIds());
    const files = readdirSync(folder)
      .filter((name) => !taskIds.has(name.split('.')[0] ?? ''))
      .flatMap((name) => {
        const stats = statSync(join(folder, name), { throwIfNoEntry: false });
        return stats ? { name, size: stats.size, time: stats.mtimeMs } : [];
      })
      .sort((a, b) => b.time - a.time);
    const expiry = Date.now() - this.limits.retentionSeconds * 1000;
    let total = 0;
    for (const [index, { name, size, time }] of files.entries()) {
      total += size;
      // The newest may pass the total, since a result has just pointed to it.
      const isSurplus = index >= MAX_KEPT_OUTPUTS || (index > 0 && total > this.limits.maxKeptTotalBytes);
      if (isSurplus || time < expiry) rmSync(join(folder, name), { force: true });
    }
  }
}
