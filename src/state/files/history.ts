import { appendFileSync, closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import {
  type AuditLine,
  type History,
  type HistoryEntry,
  type HistoryFilter,
  mayHaveOtherLines,
} from '../../audit/history.ts';
import { escapeControls } from '../../support/quoting.ts';
import { isDiskFull } from './folder.ts';
import { SpareLines } from './spare-lines.ts';

const textOf = (line: AuditLine) => `${escapeControls(JSON.stringify(line))}\n`;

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
  readonly #spare: SpareLines;
  #mayHaveSpareLines = true;

  /** Without `open`, each write opens the file anew, so that rotation needs no signal and loses nothing. */
  constructor(
    private readonly path: string,
    stateDir: string,
    private readonly open?: () => number,
  ) {
    this.#spare = new SpareLines(stateDir, path);
  }

  /** Throws if the file cannot be written. */
  create(): void {
    appendFileSync(this.path, '', { mode: 0o600 });
  }

  async append(line: AuditLine): Promise<void> {
    if (mayHaveOtherLines(line)) this.writeOrSpare(line);
    else this.write([line]);
  }

  /** In one write, so that another process's lines come before or after them. Gives the length of the text. */
  write(lines: readonly AuditLine[]): number {
    if (this.#mayHaveSpareLines) this.#moveSpareLines();
    return this.#write(lines.map(textOf).join(''));
  }

  /** For a line that must not be lost to a full disk. It never gets ahead of the earlier lines of its call. */
  writeOrSpare(line: AuditLine): number {
    const text = textOf(line);
    const addToSpare = () => this.#spare.add(text, line.outcome === 'refused');
    try {
      this.#moveSpareLines();
      if (!this.#mayHaveSpareLines || !addToSpare()) return this.#write(text);
    } catch (error) {
      if (!isDiskFull(error) || !addToSpare()) throw error;
    }
    this.#mayHaveSpareLines = true;
    return 0;
  }

  async *query(filter: HistoryFilter, signal?: AbortSignal): AsyncGenerator<HistoryEntry> {
    const [{ Gaps, linesNewestFirst }, { Search }] = await Promise.all([
      import('./history-files.ts'),
      import('./history-search.ts'),
    ]);
    const search = new Search(filter);
    const gaps = new Gaps();
    yield* this.#spare.newestFirst().flatMap((text) => search.consider(text) ?? []);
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

  #moveSpareLines(): void {
    this.#mayHaveSpareLines = !this.#spare.moveTo((text) => this.#write(text));
  }

  #write(lines: string): number {
    const text = (this.#needsLineBreak ?? endsInHalfALine(this.path)) ? `\n${lines}` : lines;
    this.#needsLineBreak = undefined;
    appendFileSync(this.open?.() ?? this.path, text, { mode: 0o600 });
    this.#needsLineBreak = false;
    return text.length;
  }
}
