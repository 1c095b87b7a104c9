import { type ChildProcess, fork } from 'node:child_process';
import { on } from 'node:events';

const MAX_HEAP_MIB = 512;

/** A long-lived Node process that exchanges messages, in a process group of its own. */
export class NodeWorker<Sent extends object, Received> {
  /** Aborts when the process has gone. */
  readonly gone: AbortSignal;
  readonly #child: ChildProcess;
  readonly #exited: Promise<void>;

  constructor(file: string, env: Readonly<Record<string, string>>) {
    const execArgv = [`--max-old-space-size=${MAX_HEAP_MIB}`];
    this.#child = fork(file, {
      cwd: env.HOME ?? '/',
      env,
      execArgv,
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const ending = new AbortController();
    this.gone = ending.signal;
    this.#exited = new Promise<void>((resolve) =>
      this.#child.on('exit', () => resolve()).on('error', () => resolve()),
    ).then(() => {
      // What it started goes with it.
      this.#killGroup();
      ending.abort();
    });
  }

  send(message: Sent): void {
    // It fails only when the process has gone, which `gone` tells.
    this.#child.send(message, () => {});
  }

  /** The messages from now on, until `signal` aborts. Those that come while nobody listens are dropped. */
  messages(signal: AbortSignal): AsyncIterable<[Received]> {
    return on(this.#child, 'message', { signal }) as AsyncIterable<[Received]>;
  }

  async kill(): Promise<void> {
    if (!this.gone.aborted) this.#killGroup();
    await this.#exited;
  }

  #killGroup(): void {
    try {
      if (this.#child.pid) process.kill(-this.#child.pid, 'SIGKILL');
    } catch {
      // The group is empty.
    }
  }
}
