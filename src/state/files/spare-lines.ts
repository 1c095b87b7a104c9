// While the disk of a history file is full, its lines wait in the state folder's spare, which is in memory. So a call
// that frees the disk is on record like any other. Each line is a file, which any gateway can move to the history later.
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { tryClaim } from '../../process/claim.ts';
import { digestOf } from '../../support/digest.ts';
import { codeOf } from '../../support/errors.ts';
import { namesIn, StateFolders } from './folder.ts';
import { replaceFile } from './record.ts';

const MAX_LINES = 1000;
/** A line is named by the time since the machine started, which all processes share, and by its process. */
const LINE_NAME = /^\d{20}-\d+$/;

const linesIn = (folder: string): string[] =>
  namesIn(folder)
    .filter((name) => LINE_NAME.test(name))
    .sort()
    .map((name) => join(folder, name));

export class SpareLines {
  readonly #folders: StateFolders;

  constructor(
    stateDir: string,
    private readonly historyFile: string,
  ) {
    this.#folders = new StateFolders(stateDir);
  }

  /** False if there is no room. Refusals get only half of it, so that they cannot crowd out a repair. */
  add(text: string, isRefusal: boolean): boolean {
    try {
      const folder = this.#folderIn(this.#folders.createSpare());
      if (linesIn(folder).length >= (isRefusal ? MAX_LINES / 2 : MAX_LINES)) return false;
      mkdirSync(join(folder, 'lock'), { recursive: true, mode: 0o700 });
      replaceFile(join(folder, `${String(process.hrtime.bigint()).padStart(20, '0')}-${process.pid}`), text);
      return true;
    } catch {
      return false; // The caller reports the full disk, which is the fault to mend.
    }
  }

  /** Gives each line to `write`, oldest first, and drops it. False if another process is doing so. */
  moveTo(write: (text: string) => void): boolean {
    const folder = this.#existingFolder();
    if (!folder || linesIn(folder).length === 0) return true;
    const release = tryClaim(join(folder, 'lock'));
    if (!release) return false;
    try {
      for (const path of linesIn(folder)) {
        write(readFileSync(path, 'utf8'));
        rmSync(path);
      }
      return true;
    } finally {
      release();
    }
  }

  newestFirst(): string[] {
    const folder = this.#existingFolder();
    return (folder ? linesIn(folder).reverse() : []).flatMap((path) => {
      try {
        return readFileSync(path, 'utf8');
      } catch (error) {
        if (codeOf(error) === 'ENOENT') return []; // It is in the history by now.
        throw error;
      }
    });
  }

  #existingFolder(): string | undefined {
    const [, spare] = this.#folders.roots;
    return spare && this.#folderIn(spare);
  }

  /** Gateways that share a state folder may have different audit files. */
  #folderIn(spare: string): string {
    return join(spare, 'history', digestOf(this.historyFile));
  }
}
