import type { Handle, Job, JobEnd, TaskName } from '../../catalog/job.ts';
import { Capture } from '../../output/capture.ts';
import { commandEnd } from '../../output/result.ts';
import type { LocalRunner } from '../../process/local-runner.ts';
import type { HandOver } from '../../process/supervise.ts';
import type { JobRequest } from '../host.ts';
import type { KeeperLink } from './keeper-link.ts';

/** A command on this machine. The gateway supervises it until it detaches, and a keeper from then on. */
export class LocalJob implements Job {
  readonly result: Promise<JobEnd>;
  readonly #capture: Capture;
  readonly #stopping = new AbortController();
  /** Resolves once the command runs, or with nothing if it never does. */
  readonly #started: Promise<HandOver | undefined>;
  #isQueued = true;
  /** The same job in the keeper's care. */
  #kept: Job | undefined;

  constructor(
    private readonly request: JobRequest,
    runner: LocalRunner,
    private readonly keeper: KeeperLink | undefined,
  ) {
    this.#capture = new Capture(request.format, () => request.call.keepOutput());
    let onStart: (handOver?: HandOver) => void = () => {};
    this.#started = new Promise((resolve) => {
      onStart = resolve;
    });
    this.result = this.#run(runner, onStart);
  }

  latest(): string {
    return this.#kept?.latest() ?? this.#capture.latest();
  }

  isQueued(): boolean {
    return this.#isQueued;
  }

  stop(): void {
    this.#stopping.abort();
    this.#kept?.stop();
  }

  async detach(task: TaskName): Promise<Handle | undefined> {
    this.#capture.keep();
    const handOver = await this.#started;
    if (!handOver || !this.keeper) return undefined;
    const { format } = this.request;
    const isKept = await this.keeper.take(task, handOver, (kept) => {
      this.#kept = kept;
      return { format, capture: this.#capture.save() };
    });
    return isKept ? { kind: 'local' } : undefined;
  }

  async #run(runner: LocalRunner, onStart: (handOver?: HandOver) => void): Promise<JobEnd> {
    const { command, format, call, caller } = this.request;
    try {
      const outcome = await runner.run(command, {
        ...this.#capture.sinks,
        signal: this.#stopping.signal,
        caller: caller.name,
        // Tasks skip the queue: a queued command has no process yet, so a restart would lose it. maxAsyncTasks bounds them.
        skipsQueue: call.isTask && !call.isClientsTask,
        holdsTurnUntil: () => (call.isClientsTask ? this.#kept?.result : undefined),
        onTurn: () => {
          this.#isQueued = false;
        },
        onStart,
      });
      return await (this.#kept?.result ?? commandEnd(format, outcome, this.#capture));
    } catch (error) {
      this.#capture.finish();
      throw error;
    } finally {
      onStart();
    }
  }
}
