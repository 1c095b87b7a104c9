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

  /** In one write, so that another process's lines come before or after them. Gives the length of the text. */
  write(lines: readonly AuditLine[], descriptor?: number): number {
    const start = (this.#needsLineBreak ?? endsInHalfALine(this.path)) ? '\n' : '';
    const text = start + lines.map((line) => `${escapeControls(JSON.stringify(line))}\n`).join('');
    this.#needsLineBreak = true;
    this.#write(text, descriptor);
    this.#needsLineBreak = false;
    return text.length;
  }

  async *query(filter: HistoryFilter, signal?: AbortSignal): AsyncGenerator<HistoryEntry> {
    const [{ Gaps, linesNewestFirst }, { Search }] = await Promise.all([
      import('./history-files.ts'),
      import('./history-search.ts'),
    ]);
    const search = new Search(filter);
    const gaps = new Gaps();
    // Each batch is a separate read, so calls are served in between.
    for await (const batch of linesNewestFirst(this.path, gaps, signal)) {
      signal?.throwIfAborted();
      for (const text of batch) {
        const entry = search.consider(text);
        if (entry) yield gaps.message ? { ...entry, gap: gaps.message } : entry;
      }
      if (search.isOver) break;
    }
    gaps.throwIfAny();
  }

  /** Without a descriptor it opens the file anew, so that rotation needs no signal and loses nothing. */
  #write(text: string, descriptor?: number): void {
    appendFileSync(descriptor ?? this.path, text, { mode: 0o600 });
  }
}
