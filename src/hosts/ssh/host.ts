import { normalize } from 'node:path';
import type { Handle, TaskName } from '../../catalog/job.ts';
import type { ResultFormat } from '../../output/format.ts';
import type { Command, Outcome, Runner, RunOptions } from '../../process/command.ts';
import type { Execution, Host, PathFacts, Reader, StartOptions } from '../host.ts';
import type { Account } from './connection.ts';
import type { ConnectionPool } from './connection-pool.ts';
import type { Control } from './control.ts';
import { callFunction, Exchange, type ExchangeOptions, type Reply } from './exchange.ts';
import { SshExecution, type TaskLimits, unsentHandle } from './execution.ts';
import { Follower, type SshHandle } from './follow.ts';
import { commandRequest, type Request } from './request.ts';
import type { Target } from './target.ts';
import { NOT_KNOWN, OutcomeUnknown } from './unreachable.ts';

/** Another machine, reached as one user with the system's ssh. */
export class SshHost implements Host, Runner {
  constructor(
    readonly pool: ConnectionPool,
    readonly target: Target,
    private readonly limits: TaskLimits,
    /** Whose share of the turns its commands take. */
    private readonly caller?: string,
    private readonly needsNewLogin = false,
  ) {}

  /** The same, but each command proves that a login still works. */
  get overNewLogins(): Runner {
    return new SshHost(this.pool, this.target, this.limits, this.caller, true);
  }

  start(command: Command, options: StartOptions): Execution {
    return new SshExecution(this, command, options, this.limits);
  }

  attach(handle: Handle, _task: TaskName, reader: Reader): Execution {
    const { timeoutSeconds } = handle.format as ResultFormat;
    return new Follower(this, handle as SshHandle, reader, timeoutSeconds);
  }

  handleFor(id: string): Handle {
    return unsentHandle(this, id, this.limits);
  }

  runnerFor(): Runner {
    return this;
  }

  async run(command: Command, options: RunOptions): Promise<Outcome> {
    const ending = await this.exchange(commandRequest(command, !options.stderr), options);
    if (ending.kind === 'exited') return ending;
    if (ending.kind === 'timedOut' || ending.kind === 'cancelled') return { kind: ending.kind };
    throw new OutcomeUnknown(NOT_KNOWN);
  }

  /** `onSent` is called once the request is on its way. Until then, an error means that nothing ran. */
  exchange(request: Request, options: ExchangeOptions, onSent?: (exchange: Exchange) => void) {
    return this.pool.use(
      this.target,
      options.signal,
      async (connection) => {
        const exchange = new Exchange(connection, request, options);
        onSent?.(exchange);
        return exchange.ending;
      },
      this.caller,
      this.needsNewLogin,
    );
  }

  /** Logs in, unless a connection is open. */
  account(signal: AbortSignal): Promise<Account> {
    return this.pool.use(this.target, signal, async ({ account }) => account, this.caller);
  }

  /** For following and stopping its tasks. */
  get control(): Control {
    return this.pool.controlOf(this.target);
  }

  #call(words: readonly string[], signal: AbortSignal): Promise<Reply> {
    return this.pool.use(this.target, signal, (connection) => callFunction(connection, words, signal), this.caller);
  }

  /** The real path that an absolute path has or would have, and what is there. Nothing for a path that leads nowhere. */
  async inspect(path: string, signal = this.pool.closing): Promise<PathFacts | undefined> {
    if (path.includes('\0')) return undefined;
    const { code, stdout } = await this.#call(['inspect_path', path], signal);
    const [, kind, real] = /^(file|directory|absent)\n(\/.*)$/s.exec(stdout.toString()) ?? [];
    return code === 0 && real
      ? { realPath: normalize(real), kind: kind === 'file' || kind === 'directory' ? kind : undefined }
      : undefined;
  }

  async missing(programs: readonly string[], searchPath: string, signal: AbortSignal): Promise<string[]> {
    const { stdout } = await this.#call(['missing_programs', searchPath, ...programs], signal);
    const lines = stdout.toString().split('\n');
    return programs.filter((program) => lines.includes(program));
  }
}
