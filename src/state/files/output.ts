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
import { type KeptOutput, readingAdvice } from '../../catalog/job.ts';
import { codeOf } from '../../support/errors.ts';
import { type ReadRange, readRange } from '../../support/read-range.ts';
import type { OutputLimits, OutputStore } from '../stores.ts';
import { type OutputFacts, surplusOutputs } from '../surplus.ts';
import { isTaskId } from '../task.ts';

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
    return readingAdvice(this.id, this.#size, this.#stoppedBy);
  }

  #attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#stoppedBy = codeOf(error) === 'ENOSPC' ? 'the disk is full' : `the disk gave ${codeOf(error)}`;
    }
  }
}

type Measured = Omit<OutputFacts, 'ageMs'> & { readonly writtenAt: number };

/** A file for each call's output, under `stateDir/output`. */
export class FileOutputStore implements OutputStore {
  #takenBytes = 0;
  /** A finished task's output no longer changes, so it is measured once. */
  #ofFinishedTasks = new Map<string, Measured>();

  constructor(
    private readonly stateDir: string,
    private readonly limits: OutputLimits,
    private readonly tasks: { ids(): string[]; stateOf(id: string): OutputFacts['task'] },
  ) {}

  write(id: string, caller: string, after?: number): KeptOutput {
    // A task's end is followed by pruning anyway. A failure is the next round's to log.
    const prune = () => this.tasks.stateOf(id) || this.prune().catch(() => {});
    return new OutputFile(id, keptOutputPath(this.stateDir, id, caller), this.limits.maxKeptOutputBytes, prune, after);
  }

  async read(id: string, caller: string): Promise<ReadRange | undefined> {
    const path = keptOutputPath(this.stateDir, id, caller);
    return isTaskId(id) && existsSync(path) ? (start, length) => readRange(path, start, length) : undefined;
  }

  async prune(takenBytes = this.#takenBytes): Promise<void> {
    this.#takenBytes = takenBytes;
    const folder = join(this.stateDir, 'output');
    const taskIds = new Set(this.tasks.ids());
    const measure = (name: string): Measured | [] => {
      const [id = ''] = name.split('.');
      const known = taskIds.has(id) && this.#ofFinishedTasks.get(name);
      if (known) return known;
      const task = taskIds.has(id) ? this.tasks.stateOf(id) : undefined;
      const stats = statSync(join(folder, name), { throwIfNoEntry: false });
      return stats ? { name, task, bytes: stats.size, writtenAt: stats.mtimeMs } : [];
    };
    const files = readdirSync(folder).flatMap(measure);
    this.#ofFinishedTasks = new Map(files.filter(({ task }) => task === 'finished').map((file) => [file.name, file]));
    const now = Date.now();
    const outputs = files.map(({ name, task, bytes, writtenAt }) => ({ name, task, bytes, ageMs: now - writtenAt }));
    for (const name of surplusOutputs(outputs, this.limits, takenBytes)) rmSync(join(folder, name), { force: true });
  }
}
