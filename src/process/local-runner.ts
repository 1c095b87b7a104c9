import { codeOf, UserError } from '../support/errors.ts';
import { Limiter } from '../support/limiter.ts';
import { timerMs } from '../support/units.ts';
import type { Command, Outcome, Runner, RunOptions } from './command.ts';
import type { Slot } from './launcher.ts';
import { LauncherPool } from './pool.ts';
import { encodeRequest } from './request.ts';

/** How long what a command left behind gets to finish writing, or to leave the session with setsid. */
const STRAGGLER_MS = 250;

function groupExists(pid: number): boolean {
  try {
    return process.kill(-pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** Whether both pipes end soon. A process that outlives the command can hold them open for ever. */
function drains({ stdout, stderr }: Slot): Promise<boolean> {
  return new Promise((resolve) => {
    // Through setImmediate, so that a late timer still lets the event loop read what the pipes hold.
    const timer = setTimeout(() => setImmediate(resolve, false), STRAGGLER_MS);
    void Promise.all([stdout.ended, stderr.ended]).then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

function firstOutcome(exit: Promise<number | undefined>, seconds: number, signal: AbortSignal): Promise<Outcome> {
  return new Promise((resolve) => {
    const settle = (outcome: Outcome) => {
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
      resolve(outcome);
    };
    const cancel = () => settle({ kind: 'cancelled' });
    const timer = setTimeout(settle, timerMs(seconds), { kind: 'timedOut' });
    signal.addEventListener('abort', cancel);
    void exit.then((code) => settle(code === undefined ? { kind: 'lost' } : { kind: 'exited', code }));
  });
}

/** Runs commands on this machine, each in its own process group, a bounded number at once. */
export class LocalRunner implements Runner {
  readonly #pool = new LauncherPool();
  readonly #limiter: Limiter;
  #closed = false;

  constructor({
    maxConcurrentCommands,
    maxQueuedCommands,
  }: { maxConcurrentCommands: number; maxQueuedCommands: number }) {
    this.#limiter = new Limiter(
      maxConcurrentCommands,
      maxQueuedCommands,
      `The server is busy: ${maxConcurrentCommands} commands are running and ${maxQueuedCommands} are waiting ` +
        '(limits.maxConcurrentCommands and limits.maxQueuedCommands). Nothing was run. Try again shortly.',
    );
  }

  async run(command: Command, options: RunOptions): Promise<Outcome> {
    const request = encodeRequest(command, !options.stderr);
    return this.#limiter.run(options.signal, () => this.#execute(request, command.timeoutSeconds, options));
  }

  /** Ends every command. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#pool.close();
  }

  async #execute(request: string, seconds: number, { signal, stdout, stderr }: RunOptions): Promise<Outcome> {
    if (this.#closed) throw new UserError('The server is stopping. Nothing was run.');
    const { launcher, slot } = await this.#pool.take();
    if (signal.aborted || this.#closed) {
      await this.#pool.retire(launcher);
      return { kind: 'cancelled' };
    }
    slot.stdout.sink = stdout;
    slot.stderr.sink = stderr;
    const outcome = await firstOutcome(launcher.execute(request), seconds, signal);
    if (outcome.kind !== 'exited') await launcher.end();
    const drained = await drains(slot);
    slot.stdout.close();
    slot.stderr.close();

    if (outcome.kind !== 'exited' || !drained || this.#closed) void this.#pool.retire(launcher);
    else if (groupExists(slot.pid)) setTimeout(() => void this.#pool.retire(launcher), STRAGGLER_MS);
    else this.#pool.reuse(launcher);
    return outcome;
  }
}
