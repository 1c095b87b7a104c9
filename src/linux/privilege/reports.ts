import type { Sink } from '../../process/command.ts';

export type Report =
  | { readonly kind: 'started'; readonly wrapperPid: number; readonly pid: number }
  | { readonly kind: 'prompt' | 'ready' }
  | { readonly kind: 'ask'; readonly asker: number };

const MAX_COMPLAINT_CHARS = 16_384;
const MAX_PID_DIGITS = 10;

/**
 * Splits stderr three ways: the scripts' reports; what sudo, su or pkexec said before the gate; and the command's own
 * output after it, which therefore can never pass for a prompt or a refusal. Text is latin1, so that bytes survive.
 */
export class ReportReader {
  #complaint = '';
  #pending = '';
  #isPastGate = false;
  readonly #beforeGate: RegExp;
  readonly #question: RegExp;

  constructor(
    private readonly tag: string,
    /** Set where the program's prompt cannot be chosen. */
    fixedPrompt: string | undefined,
    private readonly report: (report: Report) => void,
    private readonly output: Sink,
  ) {
    const tagged = `\\[${tag} (prompt|ready|started (\\d+) (\\d+))\\]`;
    this.#beforeGate = new RegExp(fixedPrompt ? `${tagged}|${fixedPrompt}$` : tagged);
    this.#question = new RegExp(`\\[${tag} ask (\\d+)\\]`, 'g');
  }

  get complaint(): string {
    return Buffer.from(this.#complaint + (this.#isPastGate ? '' : this.#pending), 'latin1').toString();
  }

  readonly write = (chunk: Buffer): void => {
    this.#pending += chunk.toString('latin1');
    if (!this.#isPastGate) this.#readHandshake();
    if (this.#isPastGate) this.#readOutput();
  };

  end(): void {
    if (this.#isPastGate) this.#pass(this.#pending.length);
  }

  #readHandshake(): void {
    while (!this.#isPastGate) {
      const match = this.#beforeGate.exec(this.#pending);
      if (!match) {
        this.#pending = this.#pending.slice(-MAX_COMPLAINT_CHARS);
        return;
      }
      const [whole, word, wrapperPid, pid] = match;
      this.#complaint += this.#pending.slice(0, match.index);
      this.#pending = this.#pending.slice(match.index + whole.length);
      this.#isPastGate = word === 'ready';
      if (pid) this.report({ kind: 'started', wrapperPid: Number(wrapperPid), pid: Number(pid) });
      else this.report({ kind: this.#isPastGate ? 'ready' : 'prompt' });
    }
  }

  #readOutput(): void {
    this.#pending = this.#pending.replace(this.#question, (_, asker) => {
      this.report({ kind: 'ask', asker: Number(asker) });
      return '';
    });
    const opening = `[${this.tag} ask `;
    const start = this.#pending.lastIndexOf('[');
    const tail = this.#pending.slice(start);
    const mayBeReport =
      start >= 0 && tail.length <= opening.length + MAX_PID_DIGITS && opening.startsWith(tail.slice(0, opening.length));
    this.#pass(mayBeReport ? start : this.#pending.length);
  }

  #pass(length: number): void {
    if (length > 0) this.output(Buffer.from(this.#pending.slice(0, length), 'latin1'));
    this.#pending = this.#pending.slice(length);
  }
}
