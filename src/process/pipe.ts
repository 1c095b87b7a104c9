import { Socket, type SocketConstructorOpts } from 'node:net';
import type { Sink } from './command.ts';

// Every pipe reads into this one buffer, so a flood of output allocates nothing.
const shared = Buffer.allocUnsafe(64 * 1024);

/** The reading end of a command's output. */
export class OutputPipe {
  sink: Sink | undefined;
  /** Resolves when the last writer has gone. */
  readonly ended: Promise<void>;
  readonly #socket: Socket;

  constructor(readonly fd: number) {
    const callback = (size: number) => {
      this.sink?.(shared.subarray(0, size));
      if (size < shared.length) return true;
      // Node would read a full pipe 32 times in a row. Other calls get a turn first.
      setImmediate(() => this.#socket.resume());
      return false;
    };
    const options = { fd, readable: true, writable: false, onread: { buffer: shared, callback } };
    this.#socket = new Socket(options as SocketConstructorOpts).unref();
    this.ended = new Promise((resolve) => this.#socket.once('end', resolve).on('error', () => resolve()));
  }

  close(): void {
    this.#socket.destroy();
  }
}
