import { UserError } from '../../support/errors.ts';
import { Limiter, type Requester } from '../../support/limiter.ts';
import type { jobs } from './jobs.ts';
import { PatternProcess } from './pattern-process.ts';
import type { Job, Reply } from './worker.ts';

type Jobs = typeof jobs;

export const MAX_PATTERN_LENGTH = 10_000;
const MAX_RUNNING = 2;
const MAX_WAITING = 16;
const IDLE_MS = 30_000;
const BUSY = 'Too many pattern searches are waiting. Try again shortly.';

const limiter = new Limiter(MAX_RUNNING, MAX_WAITING, BUSY, { lendsTurns: true });
const idle = new Map<PatternProcess, NodeJS.Timeout>();

function take(): PatternProcess {
  for (const [searcher, timer] of idle) {
    clearTimeout(timer);
    idle.delete(searcher);
    if (searcher.worker.gone.aborted) continue;
    searcher.worker.ref();
    return searcher;
  }
  return new PatternProcess();
}

function rest(searcher: PatternProcess): void {
  const retire = () => {
    idle.delete(searcher);
    void searcher.worker.kill();
  };
  searcher.worker.unref();
  idle.set(searcher, setTimeout(retire, IDLE_MS).unref());
}

async function ask(job: Job, signal: AbortSignal): Promise<Reply> {
  signal.throwIfAborted();
  const searcher = take();
  const reply = await searcher.run(job, signal);
  rest(searcher);
  return reply;
}

/**
 * Compiles and runs a model's pattern in a worker process. RE2 is linear in the text and in the pattern, and their
 * product can still be minutes.
 */
export async function runPattern<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  { signal, caller }: Requester,
): Promise<ReturnType<Jobs[Name]>> {
  const reply = await limiter.run(signal, () => ask({ name, input }, signal), caller?.name);
  if ('refusal' in reply) throw new UserError(reply.refusal);
  if ('bug' in reply) throw reply.bug;
  return reply.result as ReturnType<Jobs[Name]>;
}
