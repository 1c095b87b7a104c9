import type { Exited, Sink } from '../../process/command.ts';
import { UserError } from '../../support/errors.ts';
import { timerMs } from '../../support/units.ts';
import type { Connection, Listener, StreamName } from './connection.ts';
import { REPORT_BYTES } from './far-side/launcher.ts';
import { callRequest, type Request } from './request.ts';

/** How long what a command left behind gets to finish writing, or to leave the session with setsid. */
const STRAGGLER_MS = 250;
const CALL_TIMEOUT_SECONDS = 30;
const MAX_REPLY_BYTES = 2 * REPORT_BYTES + 4096;

/** `kept`: it goes on as a task. `unknown`: the link was lost, before or after the command did its work. */
type Ending =
  | Exited
  | { readonly kind: 'timedOut' | 'cancelled' }
  | { readonly kind: 'kept'; readonly mayLackOutput?: boolean }
  | { readonly kind: 'unknown' };

export interface ExchangeOptions {
  readonly signal: AbortSignal;
  readonly stdout: Sink;
  /** Given exactly when the request keeps the streams apart. */
  readonly stderr?: Sink;
  /** Asked as the request is sent. A task goes to the host's care from its start. */
  isTask?(): boolean;
}

/** One request on a connection, seen through until the command ends or becomes a task. */
export class Exchange implements Listener {
  readonly ending: Promise<Ending>;
  /** Whether the host has said that it keeps the task. */
  isKept = false;
  readonly startsAsTask: boolean;
  /** The streams that have neither ended nor moved to a file. */
  readonly #flowing: Set<StreamName>;
  #exit: { code: number; isTidy: boolean } | undefined;
  #stopReason: 'timedOut' | 'cancelled' | undefined;
  #keeping: { done(mayBeKept: boolean): void } | undefined;
  #stragglers: NodeJS.Timeout | undefined;
  #hasLeftProcesses = false;
  #settle: (ending: Ending | Promise<Ending>) => void = () => {};
  #isSettled = false;

  constructor(
    private readonly connection: Connection,
    request: Request,
    private readonly options: ExchangeOptions,
  ) {
    const { signal, stderr } = options;
    const asTask = options.isTask?.() === true;
    this.startsAsTask = asTask;
    signal.throwIfAborted();
    this.#flowing = new Set(stderr ? ['out', 'err'] : ['out']);
    const cancel = () => this.#stop('cancelled');
    const timer = setTimeout(() => this.#stop('timedOut'), timerMs(request.timeoutSeconds));
    signal.addEventListener('abort', cancel);
    this.ending = new Promise((resolve) => {
      this.#settle = (ending) => {
        this.#isSettled = true;
        clearTimeout(timer);
        clearTimeout(this.#stragglers);
        signal.removeEventListener('abort', cancel);
        this.#keeping?.done(true);
        resolve(ending);
      };
    });
    if (asTask) this.#keeping = { done: () => {} };
    connection.listener = this;
    const letter = request.kind === 'call' ? 'c' : asTask ? 't' : 'r';
    connection.send(Buffer.concat([Buffer.from(letter), request.bytes]));
  }

  /** Asks the host to go on without us. It cannot if the command is over, or if its disks are full. */
  keep(): Promise<boolean> {
    if (this.#isSettled || this.#exit || this.#keeping || !this.connection.isOpen) return Promise.resolve(false);
    this.connection.send('d');
    return new Promise((done) => {
      this.#keeping = { done };
    });
  }

  output(stream: StreamName, chunk: Buffer): void {
    if (this.#isSettled || !this.#flowing.has(stream)) return;
    (stream === 'out' ? this.options.stdout : this.options.stderr)?.(chunk);
  }

  answer(stream: StreamName, text: string): void {
    const [word, code, untidy] = text.split(' ');
    if (word === 'end' || word === 'moved') this.#flowing.delete(stream);
    else if (word === 'kept') this.isKept = true;
    else if (word === 'left') this.#hasLeftProcesses = true;
    else if (word === 'unkept') this.#refusedToKeep();
    else if (word === 'exit' && /^\d{1,3}$/.test(code ?? '') && (this.#keeping || !this.#stopReason)) {
      this.#exit = { code: Number(code), isTidy: !untidy };
    }
    if (!this.#isSettled) this.#advance();
  }

  closed(): void {
    if (this.#isSettled) return;
    if (this.#exit && this.#flowing.size === 0 && !this.#keeping) this.#settle(this.#exited(this.#exit.code));
    // The host may be keeping it, and asking will tell. A task's first byte already goes to its file.
    else if (this.#keeping) this.#settle({ kind: 'kept', mayLackOutput: !this.startsAsTask });
    else if (this.#stopReason) this.#settle(this.#stopped(this.#stopReason));
    else this.#settle({ kind: 'unknown' });
  }

  #exited(code: number): Exited {
    return { kind: 'exited', code, ...(this.#hasLeftProcesses && { hasLeftProcesses: true }) };
  }

  async #stopped(kind: 'timedOut' | 'cancelled'): Promise<Ending> {
    return { kind: (await this.connection.closed) ? kind : 'unknown' };
  }

  #advance(): void {
    const { connection } = this;
    if (this.#keeping) {
      if (!this.isKept || this.#flowing.size > 0) return;
      connection.kill();
      this.#settle({ kind: 'kept' });
    } else if (this.#exit?.isTidy && this.#flowing.size === 0 && connection.isOpen) {
      this.#settle(this.#exited(this.#exit.code));
    } else if (this.#exit) {
      this.#stragglers ??= setTimeout(() => this.#endStragglers(), STRAGGLER_MS);
    }
  }

  /** Asks whether any are left, and has the launcher end them and leave. */
  #endStragglers(): void {
    this.connection.send('l');
    void this.connection.end();
  }

  #refusedToKeep(): void {
    this.#keeping?.done(false);
    this.#keeping = undefined;
    if (this.startsAsTask) {
      const message = "A task's output cannot be stored on the host: /var/tmp, /tmp and /dev/shm are full or closed.";
      this.#settle(Promise.reject(new UserError(`${message} Nothing was run.`)));
    } else if (this.#stopReason) void this.connection.end();
  }

  /** Once the host has been asked to keep the command, it no longer listens, and the task's follower does the stopping. */
  #stop(reason: 'timedOut' | 'cancelled'): void {
    this.#stopReason ??= reason;
    if (!this.#keeping) void this.connection.end();
  }
}

export interface Reply {
  readonly code: number;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

/** Calls one of the launcher's own functions. None of them minds being called twice. */
export async function callFunction(
  connection: Connection,
  words: readonly string[],
  signal: AbortSignal,
): Promise<Reply> {
  const chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let size = 0;
  const into = (list: Buffer[]) => (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_REPLY_BYTES) list.push(chunk);
  };
  const options = { signal, stdout: into(chunks.stdout), stderr: into(chunks.stderr) };
  const ending = await new Exchange(connection, callRequest(words, CALL_TIMEOUT_SECONDS), options).ending;
  signal.throwIfAborted();
  if (ending.kind !== 'exited' || size > MAX_REPLY_BYTES) {
    throw new UserError('The host stopped answering. The command was not run.');
  }
  return { code: ending.code, stdout: Buffer.concat(chunks.stdout), stderr: Buffer.concat(chunks.stderr) };
}
