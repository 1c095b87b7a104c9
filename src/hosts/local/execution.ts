import type { Handle } from '../../catalog/job.ts';
import type { Command } from '../../process/command.ts';
import type { LocalRunner } from '../../process/local-runner.ts';
import type { HandOver } from '../../process/supervise.ts';
import type { Detaching, Ending, Execution, StartOptions } from '../host.ts';
import { type KeeperLink, LOCAL_HANDLE } from './keeper-link.ts';

/** A command on this machine. The gateway supervises it until it detaches, and a keeper from then on. */
export class LocalExecution implements Execution {
  readonly ending: Promise<Ending>;
  /** Resolves once the command runs, or with nothing if it never does. */
  readonly #started: Promise<HandOver | undefined>;
  #isQueued = true;
  #kept: Execution | undefined;

  constructor(
    command: Command,
    private readonly options: StartOptions,
    runner: LocalRunner,
    private readonly keeper: KeeperLink | undefined,
  ) {
    let onStart: (handOver?: HandOver) => void = () => {};
    this.#started = new Promise((resolve) => {
      onStart = resolve;
    });
    const running = runner.run(command, {
      ...options,
      holdsTurnUntil: () => (options.holdsTurn ? this.#kept?.ending : undefined),
      onTurn: () => {
        this.#isQueued = false;
      },
      onStart,
    });
    this.ending = running.finally(() => onStart()).then((outcome) => this.#kept?.ending ?? outcome);
  }

  latest(): string | undefined {
    return this.#kept?.latest?.();
  }

  isQueued(): boolean {
    return this.#isQueued;
  }

  async detach({ task, handOverReading }: Detaching): Promise<Handle | undefined> {
    const handOver = await this.#started;
    if (!handOver || !this.keeper) return undefined;
    const isKept = await this.keeper.take(task, handOver, this.options.signal, (kept) => {
      this.#kept = kept;
      return handOverReading();
    });
    return isKept ? LOCAL_HANDLE : undefined;
  }
}
