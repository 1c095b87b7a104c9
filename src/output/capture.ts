import type { KeptOutput } from '../catalog/job.ts';
import type { Sink } from '../process/command.ts';
import { BoundedOutput, lastBytesAsText, type SavedOutput, trimNewlines } from '../support/bounded-output.ts';
import { isBinary, isForReader, mergesStreams, type ResultFormat } from './format.ts';
import { type SavedFilter, TextFilter } from './text-filter.ts';

const LATEST_BYTES = 2048;

/** One of a command's two streams. Binary output has no filter, and is not kept on disk. */
class Stream extends BoundedOutput {
  constructor(
    limit: number,
    readonly filter?: TextFilter,
  ) {
    super(limit);
  }

  /** With the lines that the filter still holds. */
  override latest(maxBytes: number): string {
    const parts = [this.latestBytes(maxBytes), this.filter?.peek() ?? Buffer.alloc(0)];
    return lastBytesAsText(Buffer.concat(parts), maxBytes);
  }
}

export type SavedCapture = readonly (SavedOutput & { readonly filter?: SavedFilter })[];

/** Takes in a command's output: cleaned, masked, bounded in memory, and kept on disk once it is too long. */
export class Capture {
  readonly stdout: BoundedOutput;
  /** Absent where both streams arrive as `stdout`. */
  readonly stderr?: BoundedOutput;
  readonly sinks: { stdout: Sink; stderr?: Sink };
  readonly #streams: Stream[];
  #keeping = false;
  #hasFinished = false;
  /** Another process has taken over what the filters held. */
  #hasMoved = false;
  #keptBytes = 0;
  #kept: KeptOutput | undefined;

  /** With `saved` it goes on from another process's capture, whose output is on disk already. */
  constructor(
    { output, maxStdoutBytes, maxStderrBytes, secrets, mask }: ResultFormat,
    private readonly openKept: () => KeptOutput | undefined,
    saved?: SavedCapture,
  ) {
    const open = (index: number, limit: number, kind: string): Stream => {
      const before = saved?.[index];
      const filter = isBinary(kind) ? undefined : new TextFilter(secrets, isForReader(kind), before?.filter, mask);
      const stream = new Stream(limit, filter);
      if (before) stream.restore(before);
      return stream;
    };
    const sink = (stream: Stream) => (chunk: Buffer) => {
      this.#take(stream, stream.filter?.push(chunk) ?? chunk);
      if (this.#keeping) this.#release(stream);
    };
    const out = open(0, maxStdoutBytes, output);
    const err = mergesStreams(output) ? undefined : open(1, maxStderrBytes, 'text');
    this.#streams = err ? [out, err] : [out];
    this.stdout = out;
    this.stderr = err;
    this.sinks = { stdout: sink(out), stderr: err && sink(err) };
    if (saved) this.#startKeeping();
  }

  /** Keeps all of the output on disk, however short. */
  keep(): void {
    this.#keepWhatIsFinal();
    for (const stream of this.#streams) this.#release(stream);
    // A quick command can end before its call has become a task.
    if (this.#hasFinished) this.#kept?.close();
  }

  /** Masks a secret that has become known while the command runs. */
  hide(secret: string): void {
    for (const { filter } of this.#streams) filter?.hide(secret);
  }

  latest(): string {
    const texts = this.#streams.map((stream) => (stream.filter ? trimNewlines(stream.latest(LATEST_BYTES)) : ''));
    return texts.filter(Boolean).join('\n');
  }

  /** One of its streams for the model, saying where the rest is. Call `finish` first. */
  text(output: BoundedOutput | undefined): string {
    return output?.text(this.#kept?.advice()) ?? '';
  }

  /** How much it has written to the kept output. */
  get keptBytes(): number {
    return this.#keptBytes;
  }

  /** Saves it for another process, which goes on in its place. */
  handOver(): SavedCapture {
    this.#kept?.close();
    this.#hasMoved = true;
    return this.save();
  }

  save(): SavedCapture {
    return this.#streams.map((stream) => ({ ...stream.save(), filter: stream.filter?.save() }));
  }

  finish(): void {
    if (this.#hasMoved) return;
    this.#hasFinished = true;
    for (const stream of this.#streams) if (stream.filter) this.#take(stream, stream.filter.end());
    this.#kept?.close();
  }

  #startKeeping(): void {
    this.#keeping = true;
    this.#kept = this.openKept();
  }

  #keepWhatIsFinal(): void {
    if (this.#keeping) return;
    this.#startKeeping();
    for (const stream of this.#streams) if (stream.filter) this.#write(stream.bytes());
  }

  #write(chunk: Buffer): void {
    this.#kept?.write(chunk);
    if (this.#kept) this.#keptBytes += chunk.length;
  }

  /** Kept output can be read while the command runs, so a finished line goes there at once. */
  #release(stream: Stream): void {
    if (stream.filter) this.#take(stream, stream.filter.release());
  }

  #take(stream: Stream, chunk: Buffer): void {
    if (chunk.length === 0) return;
    if (stream.filter) {
      // Before the first cut, while memory still holds all that came earlier.
      if (stream.totalBytes + chunk.length > stream.limit) this.#keepWhatIsFinal();
      this.#write(chunk);
    }
    stream.write(chunk);
  }
}
