import { appendFileSync, closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import type { AuditLine, History, HistoryEntry, HistoryFilter } from '../../audit/history.ts';
import { escapeControls } from '../../support/quoting.ts';

/** False where it cannot be told, as for a pipe or a file that may only be written. */
function endsInHalfALine(path: string): boolean {
  let file: number | undefined;
  try {
    if (!statSync(path).isFile()) return false;
    file = openSync(path, 'r');
    const { size } = fstatSync(file);
    const last = Buffer.alloc(1);
    return size > 0 && readSync(file, last, 0, 1, size - 1) === 1 && last.toString() !== '\n';
  } catch {
    return false;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** The audit file, with the copies that rotation has left beside it. It needs no index, so nothing can be out of date. */
export class FileHistory implements History {
  /** After a crash or a failed write, the file may end in half a line. Not known before the first write. */
  #needsLineBreak: boolean | undefined;

  constructor(private readonly path: string) {}

  /** Throws if the file cannot be written. */
  create(): void {
    this.#write('');
  }

  async append(line: AuditLine): Promise<void> {
    this.write([line]);
  }

  /** In one write, so that another process's lines come before or after them. */
  write(lines: readonly AuditLine[]): void {
    const start = (this.#needsLineBreak ?? endsInHalfALine(this.path)) ? '\n' : '';
    const texts = lines.map((line) => `${escapeControls(JSON.stringify(line))}\n`);
    this.#needsLineBreak = true;
    this.#write(start + texts.join(''));
    this.#needsLineBreak = false;
  }

  async *query(filter: HistoryFilter, signal?: AbortSignal): AsyncGenerator<HistoryEntry> {
    const [{ linesNewestFirst }, { Search }] = await Promise.all([
      import('./history-files.ts'),
      import('./history-search.ts'),
    ]);
    const search = new Search(filter);
    // Each batch is a separate read, so calls are served in between.
    for await (const batch of linesNewestFirst(this.path)) {
      signal?.throwIfAborted();
      for (const text of batch) {
        const entry = search.consider(text);
        if (entry) yield entry;
      }
      if (search.isOver) return;
    }
  }

  /** Opens the file anew each time, so that rotation needs no signal and loses nothing. */
  #write(text: string): void {
    appendFileSync(this.path, text, { mode: 0o600 });
  }
}
