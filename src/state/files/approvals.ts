import { randomBytes } from 'node:crypto';
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../support/errors.ts';

export const MAX_REQUEST_LENGTH = 1_000_000;
const MAX_FILE_BYTES = 4 * MAX_REQUEST_LENGTH;
const VERSION = 1;

export type Answer = 'approved' | 'denied';
type Stage = 'draft' | 'waiting' | Answer | 'taken';

export interface WrittenRequest {
  readonly text: string;
  /** Milliseconds since 1970. */
  readonly expiresAt: number;
}

/**
 * A request for approval, as one file in its task's folder. The end of its name is its stage: a person moves it from
 * `waiting` to an answer, and the gateway from there to `taken`. Of two renames that race, only one succeeds.
 */
export class RequestFile {
  private constructor(private readonly stem: string) {}

  /** The name is random, so no answer can be laid ready for it. */
  static create(folder: string, request: WrittenRequest): RequestFile {
    const file = new RequestFile(join(folder, `approval-${randomBytes(12).toString('hex')}`));
    writeFileSync(file.#path('draft'), JSON.stringify({ version: VERSION, ...request }), { mode: 0o600, flag: 'wx' });
    file.move('draft', 'waiting');
    return file;
  }

  static waitingIn(folder: string): RequestFile | undefined {
    const name = readdirSync(folder).find((entry) => /^approval-[0-9a-f]+\.waiting$/.test(entry));
    return name === undefined ? undefined : new RequestFile(join(folder, name.replace('.waiting', '')));
  }

  #path(stage: Stage): string {
    return `${this.stem}.${stage}`;
  }

  isAt(stage: Stage): boolean {
    return existsSync(this.#path(stage));
  }

  /** Nothing for a file that has moved on, is damaged, or is a link or anything else but a plain file. */
  read(stage: Stage): WrittenRequest | undefined {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(this.#path(stage), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
      const stats = fstatSync(descriptor);
      if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
      const { version, text, expiresAt } = JSON.parse(readFileSync(descriptor, 'utf8'));
      const isSound = version === VERSION && typeof text === 'string' && typeof expiresAt === 'number';
      return isSound ? { text, expiresAt } : undefined;
    } catch {
      return undefined;
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  /** False if the file is no longer at `from`. */
  move(from: Stage, to: Stage): boolean {
    try {
      renameSync(this.#path(from), this.#path(to));
      return true;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return false;
      throw error;
    }
  }

  /** Leaves only a `taken` file, which tells whoever answered that the answer counted. */
  withdraw(): void {
    for (const stage of ['waiting', 'approved', 'denied'] as const) rmSync(this.#path(stage), { force: true });
  }
}
