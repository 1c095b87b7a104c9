import { join } from 'node:path';
import type { ToolResult } from '../../../catalog/content.ts';
import type { Desktop } from '../../../desktop/index.ts';
import { NodeWorker } from '../../../process/node-worker.ts';
import { messageOf, UserError } from '../../../support/errors.ts';
import { callMethod, type ScriptContext } from './methods.ts';
import { ScriptOutput } from './output.ts';
import type { FromWorker, ToWorker } from './protocol.ts';

const MAX_WORKERS = 8;
const HEAP_MIB = 512;
const PRINT_BYTES = 32 * 1024;
const OUTPUT_BYTES = 60 * 1024;
const AFTERMATH = 'Its variables are gone, and what it had done stays done: observe before you go on.';

type Worker = NodeWorker<ToWorker, FromWorker>;

/** Serves the script's calls until it ends, and gives its error if it had one. */
async function converse(worker: Worker, code: string, context: ScriptContext): Promise<string | undefined> {
  const messages = worker.messages(context.signal);
  worker.send({ kind: 'run', code, maxOutputBytes: PRINT_BYTES });
  for await (const [message] of messages) {
    if (message.kind === 'done') return message.error;
    if (message.kind === 'print') context.output.print(message.text);
    else if (!context.signal.aborted) {
      const reply = await callMethod(message.method, message.args, context).then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      );
      if (!context.signal.aborted) worker.send({ kind: 'reply', id: message.id, ...reply });
    }
  }
  return undefined;
}

/** A worker process for each caller. Input is sent from the gateway, so a worker that dies holds nothing. */
export class Scripts {
  /** Least recently used first. */
  readonly #workers = new Map<string, Worker>();
  readonly #running = new Map<string, { stop: AbortController; ended: Promise<unknown> }>();

  constructor(private readonly desktop: Desktop) {}

  run(caller: string, code: string, seconds: number, signal: AbortSignal): Promise<ToolResult> {
    if (this.#running.has(caller))
      throw new UserError('Your last script is still running. Wait, or call desktop_cancel.');
    const stop = new AbortController();
    const cancel = () => stop.abort('The script was cancelled.');
    const deadline = setTimeout(
      () => stop.abort(`The script was stopped at its deadline of ${seconds} s.`),
      seconds * 1000,
    );
    signal.addEventListener('abort', cancel);
    const result = this.#run(caller, code, stop).finally(() => {
      clearTimeout(deadline);
      this.#running.delete(caller);
    });
    this.#running.set(caller, { stop, ended: result.catch(() => {}) });
    return result;
  }

  /** Whether there was a script to stop. */
  async cancel(caller: string): Promise<boolean> {
    const running = this.#running.get(caller);
    running?.stop.abort('The script was cancelled.');
    await running?.ended;
    return running !== undefined;
  }

  async reset(caller: string): Promise<void> {
    await this.cancel(caller);
    await this.#discard(caller);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#workers.keys(), ...this.#running.keys()].map((caller) => this.reset(caller)));
  }

  async #run(caller: string, code: string, stop: AbortController): Promise<ToolResult> {
    const { signal } = stop;
    const session = this.desktop.session(caller);
    const output = new ScriptOutput(OUTPUT_BYTES);
    const died = () => stop.abort("The script's process ended: it exited, was killed, or ran out of memory.");
    // Under the display's lock, so that callers who are refused cannot push out the worker of the one who has it.
    const work = async () => {
      const worker = this.#workerFor(caller, (await session.connect(signal)).env);
      worker.gone.addEventListener('abort', died);
      try {
        return await converse(worker, code, { ...session, signal, output });
      } finally {
        worker.gone.removeEventListener('abort', died);
      }
    };
    try {
      return output.result(await session.actions.batch(work, signal));
    } catch (error) {
      if (!signal.aborted) throw error;
      await this.#discard(caller);
      return output.result(`${signal.reason} ${AFTERMATH}`);
    }
  }

  async #discard(caller: string): Promise<void> {
    const worker = this.#workers.get(caller);
    this.#workers.delete(caller);
    await worker?.kill();
  }

  #workerFor(caller: string, env: Readonly<Record<string, string>>): Worker {
    const kept = this.#workers.get(caller);
    const file = join(import.meta.dirname, 'script-worker.js');
    const worker: Worker = kept && !kept.gone.aborted ? kept : new NodeWorker(file, { env, heapMiB: HEAP_MIB });
    this.#workers.delete(caller);
    this.#workers.set(caller, worker);
    for (const oldest of [...this.#workers.keys()].slice(0, -MAX_WORKERS)) void this.#discard(oldest);
    return worker;
  }
}
