// Secrets are masked twice. Before the terminal, since a later frame may overwrite only part of one and leave the rest
// to be read. After it, since a colour code may have split one, as when grep marks a match. The masker's rules, for a
// tool that asks for them, come last.

import { isUtf8 } from 'node:buffer';
import { SECRET_MASK } from '../catalog/arguments.ts';
import { knownSecrets } from '../masking/known.ts';
import { LineStream, type SavedLines } from '../masking/stream.ts';
import { Masker } from './masker.ts';
import { type SavedTerminal, Terminal } from './terminal/terminal.ts';

/** As when a command prints a program or an archive. What looks like a code in there is none. */
const looksBinary = (chunk: Buffer) => chunk.includes(0) && !isUtf8(chunk);

export interface SavedFilter {
  /** What each of the two maskers holds back. */
  readonly held: readonly string[];
  readonly terminal?: SavedTerminal;
  readonly lines?: SavedLines;
}

/** What a stream of text goes through before it is bounded or kept. Each method gives the text that is now final. */
export class TextFilter {
  #terminal: Terminal | undefined;
  #secrets: readonly string[];
  #before: Masker;
  #after: Masker;
  readonly #lines: LineStream | undefined;

  /** `secrets` are this command's own. Those that the whole process knows are masked too. */
  constructor(secrets: readonly string[], obeysCodes: boolean, saved?: SavedFilter, appliesRules = false) {
    const [heldBefore, heldAfter] = saved?.held.map((text) => Buffer.from(text, 'base64')) ?? [];
    const hadTerminal = saved === undefined || saved.terminal !== undefined;
    this.#terminal = obeysCodes && hadTerminal ? new Terminal(saved?.terminal) : undefined;
    this.#lines = appliesRules ? new LineStream(saved?.lines) : undefined;
    this.#secrets = [...new Set([...secrets, ...knownSecrets()])];
    this.#before = new Masker(this.#secrets, heldBefore);
    this.#after = this.#secondMasker(heldAfter);
  }

  push(chunk: Buffer): Buffer {
    if (this.#terminal && this.#secrets.length === 0 && looksBinary(chunk)) {
      const earlier = this.#terminal.end();
      this.#terminal = undefined;
      return this.#byRules(Buffer.concat([earlier, chunk]));
    }
    const masked = this.#before.push(chunk);
    return this.#byRules(this.#terminal ? this.#after.push(this.#terminal.push(masked)) : masked);
  }

  /** Masks one more secret from here on. */
  hide(secret: string): void {
    this.#secrets = [...this.#secrets, secret];
    this.#before = new Masker(this.#secrets, this.#before.held);
    this.#after = this.#secondMasker(this.#after.held);
  }

  /** The text that is not final yet, as it stands now. */
  peek(): Buffer {
    // The rules cannot judge half a line.
    if (this.#lines) return Buffer.alloc(0);
    return this.#secondMasker(this.#after.held).push(this.#terminal?.held ?? Buffer.alloc(0));
  }

  release(): Buffer {
    return this.#byRules(this.#after.push(this.#terminal?.release() ?? Buffer.alloc(0)));
  }

  end(): Buffer {
    const rest = this.#rest();
    return this.#lines ? Buffer.concat([this.#lines.push(rest), this.#lines.end()]) : rest;
  }

  #byRules(text: Buffer): Buffer {
    return this.#lines?.push(text) ?? text;
  }

  #rest(): Buffer {
    if (this.#secrets.length === 0) return this.#terminal?.end() ?? Buffer.alloc(0);
    const masked = this.#before.end();
    if (!this.#terminal) return masked;
    const shown = Buffer.concat([this.#terminal.push(masked), this.#terminal.end()]);
    return Buffer.concat([this.#after.push(shown), this.#after.end()]);
  }

  save(): SavedFilter {
    const held = [this.#before, this.#after].map((masker) => masker.held.toString('base64'));
    return { held, terminal: this.#terminal?.save(), lines: this.#lines?.save() };
  }

  /** It counts the mask as a secret, so that a short secret is not found again inside one. */
  #secondMasker(held?: Buffer): Masker {
    return new Masker(this.#secrets.length > 0 ? [...this.#secrets, SECRET_MASK] : [], held);
  }
}
