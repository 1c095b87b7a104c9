import type { KeptOutput } from '../catalog/task.ts';
import type { Sink } from '../process/command.ts';
import { BoundedOutput, type SavedOutput, trimNewlines } from '../support/bounded-output.ts';
import { isBinary, type ResultFormat } from './format.ts';
import { Masker } from './masker.ts';

const LATEST_BYTES = 2048;

interface Stream {
  readonly output: BoundedOutput;
  /** Absent for binary output, which is neither masked nor kept on disk. */
  readonly masker?: Masker;
}

export type SavedCapture = readonly (SavedOutput & { readonly held?: string })[];

/** Takes in a command's output: masked, bounded in memory, and kept on disk once it is too long. */
export class Capture {
  readonly stdout: BoundedOutput;
  /** Absent where both streams arrive as `stdout`. */
  readonly stderr?: BoundedOutput;
  readonly sinks: { stdout: Sink; stderr?: Sink };
  readonly #streams: Stream[];
  #keeping = false;
  #kept: KeptOutput | undefined;

  /** With `saved` it goes on from another process's capture, whose output is on disk already. */
  constructor(
    { output, maxStdoutBytes, maxStderrBytes, secrets }: ResultFormat,
    private readonly openKept: () => KeptOutput | undefined,
    saved?: SavedCapture,
  ) {
    const open = (index: number, limit: number, binary: boolean): Stream => {
      const before = saved?.[index];
      const bounded = new BoundedOutput(limit);
      if (before) bounded.restore(before);
      return {
        output: bounded,
        masker: binary ? undefined : new Masker(secrets, Buffer.from(before?.held ?? '', 'base64')),
      };
    };
    const sink = (stream: Stream) => (chunk: Buffer) => this.#take(stream, stream.masker?.push(chunk) ?? chunk);
    const out = open(0, maxStdoutBytes, isBinary(output));
    const err = output === 'text' ? undefined : open(1, maxStderrBytes, false);
    this.#streams = err ? [out, err] : [out];
    this.stdout = out.output;
    this.stderr = err?.output;
    this.sinks = { stdout: sink(out), stderr: err && sink(err) };
    if (saved) this.#startKeeping();
  }

  /** Keeps all of the output on disk, however short. */
  keep(): void {
    if (this.#keeping) return;
    this.#startKeeping();
    for (const { output, masker } of this.#streams) if (masker) this.#kept?.write(output.bytes());
  }

  latest(): string {
    const texts = this.#streams.map(({ output, masker }) => (masker ? trimNewlines(output.latest(LATEST_BYTES)) : ''));
    return texts.filter(Boolean).join('\n');
  }

  /** One of its streams for the model, saying where the rest is. */
  text(output: BoundedOutput | undefined): string {
    return output?.text(this.#kept?.advice()) ?? '';
  }

  save(): SavedCapture {
    this.#kept?.close();
    return this.#streams.map(({ output, masker }) => ({ ...output.save(), held: masker?.held.toString('base64') }));
  }

  finish(): void {
    for (const stream of this.#streams) if (stream.masker?.held.length) this.#take(stream, stream.masker.end());
    this.#kept?.close();
  }

  #startKeeping(): void {
    this.#keeping = true;
    this.#kept = this.openKept();
  }

  #take({ output, masker }: Stream, chunk: Buffer): void {
    if (masker) {
      // Before the first cut, while memory still holds all that came earlier.
      if (output.totalBytes + chunk.length > output.limit) this.keep();
      this.#kept?.write(chunk);
    }
    output.write(chunk);
  }
}
