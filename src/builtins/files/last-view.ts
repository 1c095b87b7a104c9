// A line number means a line of the text that the caller last saw. A digest of that text is kept on disk, since a
// profile's worker exits while it is idle, and `sysgate tool` starts afresh for each call.

import { createHash } from 'node:crypto';
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { privateFolder } from '../../linux/private-folder.ts';
import { workFolder } from '../../linux/work-folder.ts';
import type { Requester } from '../../support/limiter.ts';

/** Records are named by this many hex digits, which bounds their number at 4,096. A new one takes an old one's place. */
const NAME_LENGTH = 3;

/** Every record is as long as the last, since ext4 flushes a file that is emptied and written again. */
const LENGTH_DIGITS = 9;
const OVERWRITE = constants.O_WRONLY | constants.O_CREAT;

const digestOf = (text: string) => createHash('sha256').update(text).digest('hex');

export class LastView {
  readonly #key: string;

  constructor(realPath: string, { caller }: Requester) {
    this.#key = digestOf(JSON.stringify([caller?.name, realPath]));
  }

  /** A full disk must not keep a caller from viewing a file. */
  remember(text: string): void {
    const record = `${this.#key} ${String(text.length).padStart(LENGTH_DIGITS, '0')} ${digestOf(text)}`;
    try {
      const descriptor = openSync(this.#file(), OVERWRITE);
      try {
        writeSync(descriptor, record);
      } finally {
        closeSync(descriptor);
      }
    } catch {}
  }

  /** Whether lines have changed since the caller saw the file. Text that was added at its end moves no line. */
  async isOutdatedBy(text: string): Promise<boolean> {
    const [key, length, digest] = (await this.#read()).split(' ');
    return key === this.#key && digest !== digestOf(text.slice(0, Number(length)));
  }

  async #read(): Promise<string> {
    try {
      return await readFile(this.#file(), 'utf8');
    } catch {
      return '';
    }
  }

  #file(): string {
    const folder = privateFolder(`${workFolder()}-views`, 'Views cannot be remembered');
    return join(folder, this.#key.slice(0, NAME_LENGTH));
  }
}
