import { UserError } from '../support/errors.ts';
import { Limiter } from '../support/limiter.ts';
import type { Command, Outcome, Runner } from './command.ts';
import { LauncherPool } from './launcher-pool.ts';
import { encodeRequest } from './request.ts';
import { monotonicSeconds, type SuperviseOptions, supervise } from './supervise.ts';

interface LocalRunOptions extends SuperviseOptions {
  /** Called when the command has its turn. */
  readonly onTurn?: () => void;
  /** Lets a command that was handed over keep its turn until it ends. */
  readonly holdsTurnUntil?: () => Promise<unknown> | undefined;
}

/** Runs commands on this machine, each in its own process group, a bounded number at once. */
export class LocalRunner implements Runner {
  readonly #pool: LauncherPool;
  readonly #limiter: Limiter;
  #closed = false;

  constructor(
    { maxConcurrentCommands, maxQueuedCommands }: { maxConcurrentCommands: number; maxQueuedCommands: number },
    pool = new LauncherPool(),
  ) {
    this.#pool = pool;
    this.#limiter = new Limiter(
      maxConcurrentCommands,
      maxQueuedCommands,
      `The server is busy: ${maxConcurrentCommands} commands are running and ${maxQueuedCommands} are waiting ` +
        '(limits.maxConcurrentCommands and limits.maxQueuedCommands). Nothing was run. Try again shortly.',
      { lendsTurns: true },
    );
  }

  async run(command: Command, options: LocalRunOptions): Promise<Outcome> {
    const request = encodeRequest(command, !options.stderr);
    const execute = () => this.#execute(request, command.timeoutSeconds, options);
    return options.skipsQueue ? execute() : this.#limiter.run(options.signal, execute, options.caller);
  }

  /** Ends every command. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#pool.close();
  }

  async #execute(request: Buffer, seconds: number, options: LocalRunOptions): Promise<Outcome> {
    options.onTurn?.();
    if (this.#closed) throw new UserError('The server is stopping. Nothing was run.');
    const taken = await this.#pool.take(options.signal, seconds);
    if (!taken) return { kind: options.signal.aborted || this.#closed ? 'cancelled' : 'timedOut' };
    const { launcher, slot } = taken;
    if (options.signal.aborted || this.#closed) {
      await this.#pool.retire(launcher);
      return { kind: 'cancelled' };
    }
    const running = { launcher, slot, deadline: monotonicSeconds() + seconds, sent: launcher.send(request) };
    const { outcome, isSpent } = await supervise(running, options);
    if (isSpent) void this.#pool.retire(launcher);
    else if (!this.#closed) this.#pool.reuse(launcher);
    if (outcome.kind === 'handedOver') await options.holdsTurnUntil?.();
    return outcome;
  }
}
