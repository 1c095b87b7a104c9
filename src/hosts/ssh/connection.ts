import { randomBytes } from 'node:crypto';
import type { PipedProgram } from '../../process/piped.ts';
import { inTime, unlessAborted } from '../../support/waiting.ts';
import { startSsh } from './client.ts';
import { bootstrap, launcherScript } from './far-side/launcher.ts';
import { MarkedStream } from './marks.ts';
import type { Target } from './target.ts';
import { LoginLog } from './unreachable.ts';

/** The launcher takes up to 3 s to kill a command that ignores TERM. */
const CLOSING_MS = 6000;
const FULL_READ_BYTES = 64 * 1024;

export type StreamName = 'out' | 'err';

export interface Listener {
  output?(stream: StreamName, chunk: Buffer): void;
  answer(stream: StreamName, text: string): void;
  closed(): void;
}

/** Whom commands run as on a host, as that user's login sets it. */
export interface Account {
  readonly uid: number;
  readonly variables: Readonly<Record<'USER' | 'HOME' | 'SHELL' | 'PATH', string>>;
}

function accountIn(answer: string): Account {
  const [, uid, USER = '', HOME = '/', SHELL = '', PATH = ''] = answer.split('\t');
  return { uid: Number(uid), variables: { USER, HOME, SHELL, PATH } };
}

/** One ssh process, with the launcher of far-side/launcher.sh at its other end. */
export class Connection {
  account = accountIn('');
  /** Resolves with whether the launcher ended in good order, having stopped its command. */
  readonly closed: Promise<boolean>;
  isOpen = true;
  /** Whoever has the connection at the moment. */
  listener: Listener | undefined;
  readonly #loginLog = new LoginLog();
  #heardAt = 0;

  /** Throws an Unreachable if it cannot. */
  static async open(target: Target, signal: AbortSignal): Promise<Connection> {
    const connection = new Connection(await startSsh(target), target);
    try {
      await unlessAborted(connection.#logIn(), signal);
      return connection;
    } catch (error) {
      connection.kill();
      throw error;
    }
  }

  private constructor(
    private readonly ssh: PipedProgram,
    private readonly target: Target,
  ) {
    const mark = randomBytes(16).toString('hex');
    for (const [name, stream] of [
      ['out', ssh.stdout],
      ['err', ssh.stderr],
    ] as const) {
      const marked = new MarkedStream(Buffer.from(`\xfe${mark}`, 'latin1'), {
        output: (chunk) => this.#take(name, chunk),
        answer: (text) => this.listener?.answer(name, text),
      });
      stream.on('data', (chunk: Buffer) => {
        this.#heardAt = performance.now();
        marked.write(chunk);
        if (chunk.length < FULL_READ_BYTES) return;
        // Node would read a full pipe 32 times in a row. Other calls get a turn first.
        stream.pause();
        setImmediate(() => stream.resume());
      });
    }
    const script = launcherScript(mark, target.ssh.silenceSeconds);
    this.send(bootstrap(Buffer.byteLength(script)) + script);
    const pings = setInterval(() => this.send('.'), (target.ssh.silenceSeconds * 1000) / 4).unref();
    this.closed = ssh.closed.then((code) => {
      clearInterval(pings);
      this.isOpen = false;
      this.listener?.closed();
      return code === 0;
    });
  }

  get quietMs(): number {
    return performance.now() - this.#heardAt;
  }

  send(bytes: Buffer | string): void {
    if (this.isOpen) this.ssh.stdin.write(bytes);
  }

  /** Whether the launcher is still there. A request sent into a dead link could not be sent again. */
  async answers(): Promise<boolean> {
    const answered = new Promise<boolean>((resolve) => {
      this.listener = { answer: (_, text) => resolve(text === 'here'), closed: () => resolve(false) };
    });
    this.send('?');
    return this.isOpen && (await inTime(this.target.ssh.connectTimeoutSeconds * 1000, answered)) === true;
  }

  /** Has the launcher stop its command and leave. */
  async end(): Promise<boolean> {
    this.isOpen = false;
    this.ssh.stdin.end();
    // The command's last output may be slow to come.
    const deadline = performance.now() + this.target.ssh.silenceSeconds * 1000;
    while ((await inTime(CLOSING_MS, this.closed)) === undefined) {
      if (this.quietMs >= CLOSING_MS || performance.now() > deadline) this.kill();
    }
    return this.closed;
  }

  kill(): void {
    this.isOpen = false;
    this.ssh.kill();
  }

  #take(stream: StreamName, chunk: Buffer): void {
    if (this.listener?.output) this.listener.output(stream, chunk);
    else if (!this.listener) this.kill();
    else this.#loginLog.add(stream, chunk.toString());
  }

  /** Whatever comes before the launcher's first answer on each stream is from ssh or the login shell. */
  async #logIn(): Promise<void> {
    const waiting = new Set<StreamName>(['out', 'err']);
    const started = new Promise<boolean>((resolve) => {
      this.listener = {
        answer: (stream, text) => {
          if (stream === 'out') this.account = accountIn(text);
          if (waiting.delete(stream) && waiting.size === 0) resolve(true);
        },
        closed: () => resolve(false),
      };
    });
    const { connectTimeoutSeconds } = this.target.ssh;
    const hasStarted = await inTime(connectTimeoutSeconds * 1000, started);
    if (hasStarted) return;
    throw this.#loginLog.fault(this.target, hasStarted === undefined);
  }
}
