// Secrets are masked twice. Before the terminal, since a later frame may overwrite only part of one and leave the rest
// to be read. After it, since a colour code may have split one, as when grep marks a match.

import { isUtf8 } from 'node:buffer';
import { SECRET_MASK } from '../catalog/arguments.ts';
import { Masker } from './masker.ts';
import { type SavedTerminal, Terminal } from './terminal/terminal.ts';

/** As when a command prints a program or an archive. What looks like a code in there is none. */
const looksBinary = (chunk: Buffer) => chunk.includes(0) && !isUtf8(chunk);

export interface SavedFilter {
  /** What each of the two maskers holds back. */
  readonly held: readonly string[];
  readonly terminal?: SavedTerminal;
}

/** What a stream of text goes through before it is bounded or kept. Each method gives the text that is now final. */
export class TextFilter {
  #terminal: Terminal | undefined;
  #secrets: readonly string[];
  #before: Masker;
  #after: Masker;

  constructor(secrets: readonly string[], obeysCodes: boolean, saved?: SavedFilter) {
    const [heldBefore, heldAfter] = saved?.held.map((text) => Buffer.from(text, 'base64')) ?? [];
    const hadTerminal = saved === undefined || saved.terminal !== undefined;
    this.#terminal = obeysCodes && hadTerminal ? new Terminal(saved?.terminal) : undefined;
    this.#secrets = secrets;
    this.#before = new Masker(secrets, heldBefore);
    this.#after = this.#secondMasker(heldAfter);
  }

  push(chunk: Buffer): Buffer {
    if (this.#terminal && this.#secrets.length === 0 && looksBinary(chunk)) {
      const earlier = this.#terminal.end();
      this.#terminal = undefined;
      return Buffer.concat([earlier, chunk]);
    }
    const masked = this.#before.push(chunk);
    return this.#terminal ? this.#after.push(this.#terminal.push(masked)) : masked;
  }

  /** Masks one more secret from here on. */
  hide(secret: string): void {
    this.#secrets = [...this.#secrets, secret];
    this.#before = new Masker(this.#secrets, this.#before.held);
    this.#after = this.#secondMasker(this.#after.held);
  }

  /** The text that is not final yet, as it stands now. */
  peek(): Buffer {
    return this.#secondMasker(this.#after.held).push(this.#terminal?.held ?? Buffer.alloc(0));
  }

  release(): Buffer {
    return this.#after.push(this.#terminal?.release() ?? Buffer.alloc(0));
  }

  end(): Buffer {
    const masked = this.#before.end();
    if (!this.#terminal) return masked;
    const shown = Buffer.concat([this.#terminal.push(masked), this.#terminal.end()]);
    return Buffer.concat([this.#after.push(shown), this.#after.end()]);
  }

  save(): SavedFilter {
    const held = [this.#before, this.#after].map((masker) => masker.held.toString('base64'));
    return { held, terminal: this.#terminal?.save() };
  }

  /** It counts the mask as a secret, so that a short secret is not found again inside one. */
  #secondMasker(held?: Buffer): Masker {
    return new Masker(this.#secrets.length > 0 ? [...this.#secrets, SECRET_MASK] : [], held);
  }
}
