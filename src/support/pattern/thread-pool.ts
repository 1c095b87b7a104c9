import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { codeOf, UserError } from '../errors.ts';
import { Limiter } from '../limiter.ts';
import type { jobs } from './jobs.ts';
import type { Reply } from './worker.ts';
import { patternWorkerFile } from './worker-file.ts';

type Jobs = typeof jobs;

export const MAX_PATTERN_LENGTH = 10_000;
const DEADLINE_SECONDS = 10;
const MAX_RUNNING = 2;
const MAX_WAITING = 16;
const MAX_HEAP_MB = 256;
const IDLE_MS = 30_000;

const limiter = new Limiter(MAX_RUNNING, MAX_WAITING, 'Too many pattern searches are waiting. Try again shortly.');
const idle = new Map<Worker, NodeJS.Timeout>();

function take(): Worker {
  for (const [worker, timer] of idle) {
    clearTimeout(timer);
    idle.delete(worker);
    return worker;
  }
  const worker = new Worker(patternWorkerFile, { resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB } });
  // A job hears of its own failure. One that comes after the job was given up must not end the process.
  return worker.on('error', () => undefined);
}

function rest(worker: Worker): void {
  const retire = () => {
    idle.delete(worker);
    void worker.terminate();
  };
  worker.unref();
  idle.set(worker, setTimeout(retire, IDLE_MS).unref());
}

async function ask(message: unknown, signal: AbortSignal): Promise<Reply> {
  signal.throwIfAborted();
  const worker = take();
  const stop = new AbortController();
  const abort = () => stop.abort();
  const deadline = setTimeout(abort, DEADLINE_SECONDS * 1000);
  signal.addEventListener('abort', abort);
  try {
    worker.postMessage(message);
    const [reply] = await once(worker, 'message', { signal: stop.signal });
    rest(worker);
    return reply;
  } catch (error) {
    await worker.terminate();
    signal.throwIfAborted();
    if (!stop.signal.aborted && codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    const cost = stop.signal.aborted ? `${DEADLINE_SECONDS} seconds` : `${MAX_HEAP_MB} MiB of memory`;
    throw new UserError(`The pattern was stopped: it needs more than ${cost} on this text. Use a simpler one.`);
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener('abort', abort);
  }
}

/**
 * Compiles and runs a model's pattern in a worker thread. RE2 is linear in the text and in the pattern, and their
 * product can still be minutes.
 */
export async function runPattern<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  signal: AbortSignal,
): Promise<ReturnType<Jobs[Name]>> {
  const reply = await limiter.run(signal, () => ask({ name, input }, signal));
  if ('refusal' in reply) throw new UserError(reply.refusal);
  return reply.result as ReturnType<Jobs[Name]>;
}
