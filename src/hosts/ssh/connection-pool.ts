import { setMaxListeners } from 'node:events';
import type { Limits } from '../../config/limits.ts';
import type { SshConfig } from '../../config/types.ts';
import { UserError } from '../../support/errors.ts';
import { Limiter } from '../../support/limiter.ts';
import { inTime, unlessAborted } from '../../support/waiting.ts';
import type { Account, Connection } from './connection.ts';
import { Control } from './control.ts';
import { Logins } from './logins.ts';
import type { Target } from './target.ts';

/** A connection that has been quiet for longer is checked before it is given a command. */
const TRUSTED_MS = 1000;
const TIDYING_MS = 3000;

interface Idle {
  readonly key: string;
  readonly timer: NodeJS.Timeout;
}

/** Connections to hosts. Each runs one command at a time. They open on demand, and close when idle. */
export class ConnectionPool {
  readonly #open = new Set<Connection>();
  /** Oldest first. */
  readonly #idle = new Map<Connection, Idle>();
  readonly #hosts = new Map<string, Limiter>();
  readonly #inUse: Limiter;
  readonly #logins: Logins;
  readonly #controls = new Map<string, Control>();
  /** Apart from the others, so that a stop does not wait for commands to log in. */
  readonly #controlLogins: Logins;
  readonly #closing = new AbortController();
  #inUseCount = 0;
  #revision = 0;
  #tidying = Promise.resolve();

  constructor(
    private readonly ssh: Pick<SshConfig, 'maxConnections' | 'maxConnecting'>,
    private readonly limits: Pick<Limits, 'maxConcurrentCommands' | 'maxQueuedCommands'>,
  ) {
    this.#inUse = new Limiter(ssh.maxConnections, Number.POSITIVE_INFINITY, '');
    this.#logins = new Logins(ssh.maxConnecting);
    this.#controlLogins = new Logins(ssh.maxConnecting);
    setMaxListeners(0, this.#closing.signal);
  }

  /** Aborts when the gateway stops. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Lends a connection. Unless `work` ends it, it is used again. */
  use<Result>(
    target: Target,
    signal: AbortSignal,
    work: (connection: Connection) => Promise<Result>,
    caller?: string,
    needsNewLogin = false,
  ): Promise<Result> {
    const lend = async () => {
      this.#inUseCount++;
      try {
        return await this.#lend(target, signal, this.#logins, work, needsNewLogin);
      } finally {
        this.#inUseCount--;
      }
    };
    return this.#turnsOn(target).run(signal, () => this.#inUse.run(signal, lend, caller), caller);
  }

  /** Logs in anew, since a connection that is open says nothing of the next login. It waits for no command. */
  async check(target: Target, signal: AbortSignal): Promise<Account> {
    const key = JSON.stringify(target);
    const connection = await this.#connect(target, signal, this.#logins);
    const isSpare = [...this.#idle.values()].some((idle) => idle.key === key);
    if (isSpare) this.#retire(connection);
    else this.#rest(connection, key, target.ssh.idleSeconds);
    this.#makeRoom();
    return connection.account;
  }

  /** The way to follow and stop a host's tasks. Its connection takes no turn, and counts only once it is idle. */
  controlOf(target: Target): Control {
    const key = JSON.stringify(target);
    const control =
      this.#controls.get(key) ??
      new Control({
        borrow: (work) => this.#lend(target, this.closing, this.#controlLogins, work).finally(() => this.#makeRoom()),
        closing: this.closing,
        answerMs: target.ssh.connectTimeoutSeconds * 1000,
      });
    this.#controls.set(key, control);
    return control;
  }

  /** For each load of the config, since a name may now lead elsewhere. Gives the `revision` of its targets. */
  startAfresh(): number {
    for (const connection of this.#idle.keys()) this.#retire(connection);
    this.#logins.forget();
    this.#controlLogins.forget();
    this.#controls.clear();
    return ++this.#revision;
  }

  /** Has `close` wait a little for some tidying on a host. Its failure is ignored. */
  finishFirst(work: Promise<unknown>): void {
    this.#tidying = Promise.allSettled([this.#tidying, work]).then(() => {});
  }

  /** Ends every command, but for tasks, which no longer need a connection. */
  async close(): Promise<void> {
    await inTime(TIDYING_MS, this.#tidying);
    this.#closing.abort(new UserError('The server is stopping. Nothing was run.'));
    this.startAfresh();
    await Promise.all([...this.#open].map((connection) => connection.end()));
  }

  #turnsOn({ host: { name } }: Target) {
    const { maxConcurrentCommands, maxQueuedCommands } = this.limits;
    const busy = `The host is busy: ${maxConcurrentCommands} commands are running and ${maxQueuedCommands} are waiting. Nothing was run. Try again shortly.`;
    const turns =
      this.#hosts.get(name) ?? new Limiter(maxConcurrentCommands, maxQueuedCommands, busy, { lendsTurns: true });
    this.#hosts.set(name, turns);
    return turns;
  }

  async #lend<Result>(
    target: Target,
    signal: AbortSignal,
    logins: Logins,
    work: (connection: Connection) => Promise<Result>,
    needsNewLogin = false,
  ): Promise<Result> {
    const key = JSON.stringify(target);
    const reused = needsNewLogin ? undefined : await this.#reuse(key, signal);
    const connection = reused ?? (await this.#connect(target, signal, logins));
    // The new one takes an old one's place, or they would pile up.
    const [replaced] = (needsNewLogin && [...this.#idle].find(([, idle]) => idle.key === key)) || [];
    if (replaced) this.#retire(replaced);
    return work(connection).finally(() => this.#rest(connection, key, target.ssh.idleSeconds));
  }

  async #reuse(key: string, signal: AbortSignal): Promise<Connection | undefined> {
    const fitting = [...this.#idle].filter(([{ isOpen }, idle]) => isOpen && idle.key === key);
    const [connection] = fitting.pop() ?? [];
    if (!connection) return undefined;
    this.#wake(connection);
    if (connection.quietMs < TRUSTED_MS) return connection;
    if (await unlessAborted(connection.answers(), signal).catch(() => false)) return connection;
    connection.kill();
    signal.throwIfAborted();
    // They went over the same link.
    for (const [other] of fitting) if (this.#idle.has(other)) this.#retire(other);
    return undefined;
  }

  #makeRoom(): void {
    const [oldest] = this.#idle.keys();
    if (oldest && this.#idle.size + this.#inUseCount > this.ssh.maxConnections) this.#retire(oldest);
  }

  async #connect(target: Target, caller: AbortSignal, logins: Logins): Promise<Connection> {
    this.#makeRoom();
    const signal = AbortSignal.any([caller, this.closing]);
    const connection = await logins.open(target, signal);
    this.#open.add(connection);
    void connection.closed.then(() => {
      this.#open.delete(connection);
      this.#wake(connection);
    });
    return connection;
  }

  #rest(connection: Connection, key: string, idleSeconds: number): void {
    if (!connection.isOpen) return;
    connection.listener = undefined;
    const timer = setTimeout(() => this.#retire(connection), this.closing.aborted ? 0 : idleSeconds * 1000);
    this.#idle.set(connection, { key, timer });
  }

  #wake(connection: Connection): void {
    clearTimeout(this.#idle.get(connection)?.timer);
    this.#idle.delete(connection);
  }

  #retire(connection: Connection): void {
    this.#wake(connection);
    void connection.end();
  }
}
