// Audit lines on their way to the database. Each is written to a file before its call is answered, so it outlasts both
// an outage and a kill. A file is removed once the database has its lines; storing them twice does no harm.
import { appendFileSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, ownIdentity } from '../../process/identity.ts';
import { codeOf } from '../../support/errors.ts';
import { namesIn } from '../files/folder.ts';

const MAX_FILE_BYTES = 512 * 1024;
const MAX_WAITING_BYTES = 256 * 1024 * 1024;
/** For a disk that is full. */
const MAX_LINES_IN_MEMORY = 1000;

export class Outbox {
  readonly #prefix: string;
  #fileNumber = 0;
  #fileBytes = 0;
  #waitingBytes: number;
  readonly #inMemory: string[] = [];

  /** `writer` tells this outbox's files from those of any other in the folder. */
  constructor(
    private readonly folder: string,
    writer: string,
  ) {
    this.#prefix = `${ownIdentity()}.${writer}.`;
    this.#waitingBytes = this.#bytesIn(namesIn(folder));
  }

  /** Throws if the line is lost. False if it is only in memory. */
  add(text: string): boolean {
    if (this.#waitingBytes > MAX_WAITING_BYTES) throw new Error('too many lines wait for the database');
    if (this.#fileBytes > MAX_FILE_BYTES) this.#beginFile();
    try {
      if (this.#fileBytes === 0) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      appendFileSync(join(this.folder, this.#currentName), `${text}\n`, { mode: 0o600 });
      this.#fileBytes += text.length;
      this.#waitingBytes += Buffer.byteLength(text);
      return true;
    } catch (error) {
      // The file may now end in half a line.
      this.#beginFile();
      if (this.#inMemory.length >= MAX_LINES_IN_MEMORY) throw error;
      this.#inMemory.push(text);
      return false;
    }
  }

  /** Hands `store` all that waits, also what dead processes left here. One call at a time. */
  async empty(store: (lines: readonly string[]) => Promise<void>): Promise<void> {
    if (this.#fileBytes > 0) this.#beginFile();
    const isDue = (name: string) => name.startsWith(this.#prefix) || !isAlive(name.split('.')[0] ?? '');
    const names = namesIn(this.folder).filter(isDue);
    for (const name of names) {
      await store(this.#linesOf(name));
      rmSync(join(this.folder, name), { force: true });
    }
    const held = [...this.#inMemory];
    if (held.length > 0) await store(held);
    this.#inMemory.splice(0, held.length);
    this.#waitingBytes = this.#fileBytes;
  }

  get #currentName(): string {
    return `${this.#prefix}${this.#fileNumber}`;
  }

  #beginFile(): void {
    this.#fileNumber++;
    this.#fileBytes = 0;
  }

  #bytesIn(names: readonly string[]): number {
    const sizes = names.map((name) => statSync(join(this.folder, name), { throwIfNoEntry: false })?.size ?? 0);
    return sizes.reduce((sum, size) => sum + size, 0);
  }

  /** Another gateway with this folder may have sent the file meanwhile. */
  #linesOf(name: string): string[] {
    try {
      return readFileSync(join(this.folder, name), 'utf8').split('\n').slice(0, -1);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return [];
      throw error;
    }
  }
}
