// A command can open no socket, but `systemctl status` needs the system bus. So each call gets a folder of FIFOs, a few
// "lines" that lead through the filter to the bus. bridge.pl is their other end.
import { closeSync, constants, existsSync, openSync, writeSync } from 'node:fs';
import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { connect, Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { privateFolder } from '../../../linux/private-folder.ts';
import { workFolder } from '../../../linux/work-folder.ts';
import type { Runner } from '../../../process/command.ts';
import { runAndCollect } from '../../../process/run-and-collect.ts';
import bridge from './bridge.pl?raw';
import { BusFilter } from './bus-filter.ts';

const SYSTEM_BUS = '/run/dbus/system_bus_socket';
/** A further client waits for one to be free. */
const LINES = [...'01234567'];

/** Holds a folder for each call. No command may see another's. */
export const busFolders = (): string => join(workFolder(), '.bus');

export class BusLines {
  hasRefused = false;
  readonly #sockets = new Set<Socket>();
  /** The FIFO that holds the name of each free line. */
  #free: number | undefined;

  private constructor(readonly folder: string) {}

  /** Nothing on a machine with no system bus. */
  static async open(runner: Runner, signal: AbortSignal): Promise<BusLines | undefined> {
    if (!existsSync(SYSTEM_BUS)) return undefined;
    const lines = new BusLines(await mkdtemp(`${privateFolder(busFolders(), 'shell_read cannot run')}/`));
    try {
      await lines.#start(runner, signal);
      return lines;
    } catch (error) {
      await lines.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    if (this.#free !== undefined) closeSync(this.#free);
    this.#free = undefined;
    for (const socket of this.#sockets) socket.destroy();
    await rm(this.folder, { recursive: true, force: true });
  }

  async #start(runner: Runner, signal: AbortSignal): Promise<void> {
    const script = join(this.folder, 'bridge');
    await writeFile(script, bridge);
    await Promise.all([chmod(this.folder, 0o755), chmod(script, 0o644)]);
    const names = ['free', ...LINES.flatMap((line) => [`${line}.calls`, `${line}.replies`])];
    await runAndCollect(
      runner,
      { argv: ['mkfifo', '-m', '666', ...names], cwd: this.folder, timeoutSeconds: 30 },
      signal,
    );
    this.#free = this.#open('free', constants.O_RDWR);
    for (const line of LINES) this.#offer(line);
  }

  #open(name: string, mode: number): number {
    return openSync(join(this.folder, name), mode | constants.O_NONBLOCK);
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket));
  }

  /** Serves one connection on the line, and then offers it again. */
  #offer(line: string): void {
    if (this.#free === undefined) return;
    const calls = this.#track(new Socket({ fd: this.#open(`${line}.calls`, constants.O_RDONLY), writable: false }));
    calls.once('readable', () => {
      const replies = this.#track(new Socket({ fd: this.#open(`${line}.replies`, constants.O_RDWR), readable: false }));
      const filter = new BusFilter(() => {
        this.hasRefused = true;
      });
      const bus = this.#track(connect(SYSTEM_BUS));
      bus.pipe(replies);
      pipeline(calls, filter, bus, () => {
        for (const socket of [calls, bus, replies]) socket.destroy();
        this.#offerAgain(line);
      });
    });
    writeSync(this.#free, line);
  }

  #offerAgain(line: string): void {
    try {
      this.#offer(line);
    } catch {
      // The command has filled the FIFO of free lines, and loses only this line by it.
    }
  }
}
