// Bounds on what one server sends, so that it cannot take the gateway's memory or time from the others.
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../support/errors.ts';
import { formatBytes } from '../support/units.ts';

export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
const LINES_PER_SECOND = 1000;
const LINES_PER_REQUEST = 10;
/** A line counts once more for each of these that it holds. */
const BYTES_PER_LINE = 32 * 1024;
const MAX_FLOOD_SECONDS = 10;
const NEWLINE = 0x0a;

export const messageTooLong = () => new UserError(`it sent a message of more than ${formatBytes(MAX_MESSAGE_BYTES)}`);

function linesIn(chunk: Uint8Array): number {
  let lines = chunk.length / BYTES_PER_LINE;
  for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, at + 1)) lines++;
  return lines;
}

/** Slows a burst down, and ends a flood. */
export class Pace {
  #secondBegan = 0;
  #linesLeft = 0;
  #floodSeconds = 0;

  /** An answer is no flood, however many are asked for. */
  noteRequest(): void {
    this.#linesLeft += LINES_PER_REQUEST;
  }

  async *read<Chunk extends Uint8Array>(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
    for await (const chunk of chunks) {
      if (performance.now() - this.#secondBegan >= 1000) this.#beginSecond();
      this.#linesLeft -= linesIn(chunk);
      yield chunk;
      if (this.#linesLeft >= 0) continue;
      if (this.#floodSeconds >= MAX_FLOOD_SECONDS) {
        throw new UserError(`it sent over ${LINES_PER_SECOND} lines a second for ${MAX_FLOOD_SECONDS} s`);
      }
      await sleep(Math.max(0, this.#secondBegan + 1001 - performance.now()));
    }
  }

  #beginSecond(): void {
    const followsFlood = this.#linesLeft < 0 && performance.now() - this.#secondBegan < MAX_FLOOD_SECONDS * 1000;
    this.#floodSeconds = followsFlood ? this.#floodSeconds + 1 : 0;
    this.#secondBegan = performance.now();
    this.#linesLeft = LINES_PER_SECOND;
  }
}
