import { type ChildProcess, fork, type SerializationType } from 'node:child_process';
import { on, once } from 'node:events';

interface Options {
  readonly env: Readonly<Record<string, string>>;
  readonly heapMiB: number;
  /** Messages are JSON unless this is `advanced`, which also carries bytes and errors. */
  readonly serialization?: SerializationType;
}

/**
 * A long-lived Node process that exchanges messages, in a process group of its own. Its program starts by calling
 * `setUpWorker`.
 */
export class NodeWorker<Sent extends object, Received> {
  /** Aborts when the process has gone. */
  readonly gone: AbortSignal;
  readonly #child: ChildProcess;
  readonly #exited: Promise<void>;

  constructor(file: string, { env, heapMiB, serialization }: Options) {
    this.#child = fork(file, {
      cwd: env.HOME ?? '/',
      env,
      execArgv: [`--max-old-space-size=${heapMiB}`],
      serialization,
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

  /** Node aborts when its heap is full. */
  get ranOutOfHeap(): boolean {
    return this.#child.signalCode === 'SIGABRT';
  }

  send(message: Sent): void {
    // It fails only when the process has gone, which `gone` tells.
    this.#child.send(message, () => {});
  }

  /** The messages from now on, until `signal` aborts. Those that come while nobody listens are dropped. */
  messages(signal: AbortSignal): AsyncIterable<[Received]> {
    return on(this.#child, 'message', { signal }) as AsyncIterable<[Received]>;
  }

  /** Rejects if the process goes first. */
  async nextMessage(): Promise<Received> {
    const [message] = await once(this.#child, 'message', { signal: this.gone });
    return message;
  }

  /** Lets this process end while the worker still runs. */
  unref(): void {
    this.#child.unref();
    this.#child.channel?.unref();
  }

  /** Undoes `unref`. */
  ref(): void {
    this.#child.ref();
    this.#child.channel?.ref();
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
