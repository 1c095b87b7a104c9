import { createServer } from 'node:net';
import { inTime } from '../../../support/waiting.ts';
import { type Request, Wire, type WorkersEnd } from '../wire.ts';
import type { Run } from './run.ts';

/** The socket that systemd passes. */
const LISTENING_DESCRIPTOR = 3;
const IDLE_MS = 30_000;
const STOP_WAIT_MS = 5000;

/**
 * A worker's life: it takes requests from systemd's socket, and exits when it has had none for a while. The socket
 * stays with systemd, which starts a new worker for the next request.
 */
export class WorkerServer {
  readonly runs = new Map<string, Run>();
  #connections = 0;
  #idleMs = IDLE_MS;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly serve: (request: Request, wire: WorkersEnd) => Promise<void>) {}

  listen(): void {
    const server = createServer((socket) => void this.#take(new Wire(socket))).listen({ fd: LISTENING_DESCRIPTOR });
    process.on('SIGHUP', () => this.retire());
    process.on('SIGTERM', async () => {
      server.close();
      const runs = [...this.runs.values()];
      for (const run of runs) run.interrupt('The command was stopped by SIGTERM, as when the machine shuts down.');
      await inTime(STOP_WAIT_MS, Promise.all(runs.map(({ over }) => over)));
      process.exit(0);
    });
    this.#exitIfIdle();
  }

  add(id: string, run: Run): void {
    this.runs.set(id, run);
    void run.over.then(() => {
      this.runs.delete(id);
      this.#exitIfIdle();
    });
  }

  /** Exits at the first moment with no work, so that a new unit or program takes over. */
  retire(): void {
    this.#idleMs = 0;
    this.#exitIfIdle();
  }

  async #take(wire: WorkersEnd): Promise<void> {
    this.#connections++;
    clearTimeout(this.#idleTimer);
    const message = await wire.next();
    if (message?.type === 'request') await this.serve(message.request, wire);
    wire.end();
    await wire.closed;
    this.#connections--;
    this.#exitIfIdle();
  }

  #exitIfIdle(): void {
    clearTimeout(this.#idleTimer);
    if (this.#connections === 0 && this.runs.size === 0) this.#idleTimer = setTimeout(process.exit, this.#idleMs, 0);
  }
}
