// One run of a tool inside a worker. The worker cannot reach the state folder, so what a task stores goes to the gateway, and
// is also held here until the gateway has the result: a gateway that restarts asks for what it missed.

import { errorResult, type ToolResult } from '../../../catalog/content.ts';
import { type Job, type JobEnd, type KeptOutput, readingAdvice } from '../../../catalog/job.ts';
import type { ToolCall, ToolContext } from '../../../catalog/tool.ts';
import { UserError } from '../../../support/errors.ts';
import type { FromWorker, Question, RunEnd, RunRequest, ToWorker, WorkersEnd } from '../wire.ts';

const LATEST_MS = 200;
/** How long a task's result waits for a gateway. */
const HOLD_MS = 24 * 3600 * 1000;

export class Run {
  /** Resolves when nothing is left to do or to hand over. */
  readonly over: Promise<void>;
  readonly #stopping = new AbortController();
  #job: Job | undefined;
  #jobEnd: JobEnd | undefined;
  readonly #kept: Buffer[] = [];
  #keptBytes = 0;
  #advice: string | undefined;
  #wire: WorkersEnd | undefined;
  #latest = '';
  #isDetached = false;
  #end: FromWorker | undefined;
  #interruption: string | undefined;
  #onAnswer: ((answer: Extract<ToWorker, { type: 'answer' }>) => void) | undefined;
  #finish = () => {};

  constructor(
    private readonly request: RunRequest,
    private readonly maxKeptBytes: number,
  ) {
    this.over = new Promise((resolve) => {
      this.#finish = resolve;
    });
  }

  /** `work` runs the tool, and turns whatever it throws into a message. */
  async carryOut(work: (context: ToolContext) => Promise<ToolResult | string>): Promise<void> {
    const { caller } = this.request;
    const timer = setInterval(() => this.#sendLatest(), LATEST_MS);
    const approve = () => Promise.reject(new UserError('A tool in a worker cannot ask for approval.'));
    const outcome = await work({ caller, signal: this.#stopping.signal, call: this.#asToolSeesIt(), approve });
    clearInterval(timer);
    const result = this.#interruption
      ? errorResult(`${this.#interruption}\n${this.#job?.latest() ?? ''}`.trim())
      : outcome;
    this.#end =
      typeof result === 'string'
        ? { type: 'failed', message: result }
        : { type: 'done', value: { ...this.#jobEnd, result, advice: this.#advice } satisfies RunEnd };
    await this.#wire?.send(this.#end);
    if (this.#isDetached && !this.#interruption) setTimeout(this.#finish, HOLD_MS).unref();
    else this.#finish();
  }

  /** Serves the gateway on `wire`, which has `keptBytes` of the output, until it goes. */
  async report(wire: WorkersEnd, keptBytes = 0): Promise<void> {
    this.#wire = wire;
    void this.over.then(() => wire.end());
    if (this.#keptBytes > keptBytes) this.#sendKept(Buffer.concat(this.#kept).subarray(keptBytes));
    if (this.#latest) void wire.send({ type: 'latest', text: this.#latest });
    if (this.#end) void wire.send(this.#end);
    for (let message = await wire.next(); message; message = await wire.next()) this.#take(message);
    if (this.#wire !== wire) return;
    this.#wire = undefined;
    this.#onAnswer?.({ type: 'answer', error: 'The gateway has stopped. Call the tool again.' });
    if (!this.#isDetached) this.#stop();
  }

  ask<Answer>(question: Question): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.#onAnswer = ({ value, error }) => (error ? reject(new UserError(error)) : resolve(value as Answer));
      if (this.#wire) void this.#wire.send(question);
      else this.#onAnswer({ type: 'answer', error: 'The gateway has stopped. Call the tool again.' });
    });
  }

  interrupt(reason: string): void {
    this.#interruption = reason;
    if (this.#end) this.#finish();
    this.#stop();
  }

  get #isTask(): boolean {
    return this.request.isTask || this.#isDetached;
  }

  #asToolSeesIt(): ToolCall {
    const { id, isTask, isClientsTask, basis } = this.request;
    const kept = this.#keptOutput();
    return {
      ...{ id, isTask, isClientsTask, basis },
      follow: (job) => this.#follow(job),
      change: () => this.#jobEnd?.change,
      keepOutput: () => kept,
      // Only the gateway stores results and arguments.
      keepResultSecret() {},
      disclose() {},
    };
  }

  async #follow(job: Job): Promise<ToolResult> {
    this.#job = job;
    if (this.#stopping.signal.aborted) job.stop();
    if (this.#isTask) this.#keepAllOutput();
    this.#jobEnd = await job.result;
    return this.#jobEnd.result;
  }

  /** A worker has no keeper, so its job gives no handle. */
  #keepAllOutput(): void {
    this.#job?.detach({ id: this.request.id, caller: this.request.caller.name }).catch(() => {});
  }

  #stop(): void {
    this.#stopping.abort();
    this.#job?.stop();
  }

  #take(message: ToWorker): void {
    if (message.type === 'stop') this.#stop();
    if (message.type === 'release' && this.#end) this.#finish();
    if (message.type === 'answer') this.#onAnswer?.(message);
    if (message.type === 'detach' && !this.#end) {
      if (!this.#isTask) this.#keepAllOutput();
      this.#isDetached = true;
      void this.#wire?.send({ type: 'detached' });
    }
  }

  #sendLatest(): void {
    const text = this.#job?.latest() ?? '';
    if (text !== this.#latest) void this.#wire?.send({ type: 'latest', text });
    this.#latest = text;
  }

  #sendKept(bytes: Buffer): void {
    void this.#wire?.send({ type: 'kept', base64: bytes.toString('base64') });
  }

  #keptOutput(): KeptOutput {
    const write = (chunk: Buffer) => {
      // One byte past the limit, which tells the gateway that there was more.
      const copy = Buffer.from(chunk.subarray(0, this.maxKeptBytes + 1 - this.#keptBytes));
      if (copy.length === 0) return;
      this.#kept.push(copy);
      this.#keptBytes += copy.length;
      this.#sendKept(copy);
    };
    const advice = () => {
      const stoppedBy = this.#keptBytes > this.maxKeptBytes ? 'limits.maxKeptOutputBytes' : undefined;
      this.#advice = readingAdvice(this.request.id, this.maxKeptBytes, stoppedBy);
      return this.#advice;
    };
    return { write, close: () => {}, advice };
  }
}
