// A search runs in a process, not in a thread. Node's limit on a thread's heap is not safe: one large allocation beyond
// it aborts the whole process, which would be the gateway.
import { UserError } from '../../support/errors.ts';
import { inTime, unlessAborted } from '../../support/waiting.ts';
import { NodeWorker } from '../node-worker.ts';
import type { Job, Reply } from './worker.ts';
import { patternWorkerFile } from './worker-file.ts';

const DEADLINE_SECONDS = 10;
const DEFAULT_HEAP_MIB = 256;

const NOT_STARTED =
  'The process that runs patterns did not start. The machine may be short of processes or memory. Try again shortly.';
const KILLED =
  'The process that ran the pattern was killed, perhaps for lack of memory. Try again, or use a simpler one.';
const needsMoreThan = (limit: string) =>
  `The pattern was stopped: it needs more than ${limit} on this text. Use a simpler one.`;

/** A size that the gateway's own heap was given holds for searches too. */
function heapMiB(): number {
  const options = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const given = [...options.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  return Number(given) || DEFAULT_HEAP_MIB;
}

/** Runs one job at a time. After a job that throws, it has gone. */
export class PatternProcess {
  readonly #heapMiB = heapMiB();
  readonly worker = new NodeWorker<Job, Reply | 'ready'>(patternWorkerFile, {
    env: {},
    heapMiB: this.#heapMiB,
    serialization: 'advanced',
  });
  #isReady = false;

  async run(job: Job, signal: AbortSignal): Promise<Reply> {
    const asking = unlessAborted(this.#ask(job), signal);
    const reply = await inTime(DEADLINE_SECONDS * 1000, asking).catch(() => undefined);
    if (reply) return reply;
    const cause = this.#whyNoReply();
    await this.worker.kill();
    signal.throwIfAborted();
    throw new UserError(cause);
  }

  async #ask(job: Job): Promise<Reply> {
    if (!this.#isReady) await this.worker.nextMessage();
    this.#isReady = true;
    this.worker.send(job);
    return (await this.worker.nextMessage()) as Reply;
  }

  #whyNoReply(): string {
    if (!this.#isReady) return NOT_STARTED;
    if (!this.worker.gone.aborted) return needsMoreThan(`${DEADLINE_SECONDS} seconds`);
    return this.worker.ranOutOfHeap ? needsMoreThan(`${this.#heapMiB} MiB of memory`) : KILLED;
  }
}
