import type { Basis } from '../../../catalog/approval.ts';
import type { Change } from '../../../catalog/change.ts';
import type { ToolResult } from '../../../catalog/content.ts';
import type { Job, KeptOutput } from '../../../catalog/job.ts';
import type { ToolCall } from '../../../catalog/tool.ts';
import type { RunRequest } from '../wire.ts';

/** What a tool in a worker sees of its call. Becoming a task here only means keeping all output. */
export class WorkerCall implements ToolCall {
  readonly id: string;
  readonly isClientsTask: boolean;
  isTask = false;
  exitCode: number | undefined;
  change: Change | undefined;
  readonly basis: Basis | undefined;
  readonly #stopping = new AbortController();
  #job: Job | undefined;

  constructor(
    private readonly request: RunRequest,
    private readonly kept: KeptOutput,
  ) {
    this.id = request.id;
    this.basis = request.basis;
    this.isClientsTask = request.isClientsTask;
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  latest(): string {
    return this.#job?.latest() ?? '';
  }

  stop(): void {
    this.#stopping.abort();
    this.#job?.stop();
  }

  async follow(job: Job): Promise<ToolResult> {
    this.#job = job;
    if (this.signal.aborted) job.stop();
    if (this.isTask) this.#keepAllOutput();
    const { result, exitCode, change } = await job.result;
    this.change = change;
    this.exitCode = exitCode;
    return result;
  }

  async becomeTask(): Promise<void> {
    if (!this.isTask) this.#keepAllOutput();
    this.isTask = true;
  }

  keepOutput(): KeptOutput {
    return this.kept;
  }

  // The gateway alone stores results and asks people.
  keepResultSecret(): void {}

  disclose(): void {}

  awaitPerson<Answer>(_reason: string, answer: Promise<Answer>): Promise<Answer> {
    return answer;
  }

  #keepAllOutput(): void {
    this.#job?.detach({ id: this.id, caller: this.request.caller.name }).catch(() => {});
  }
}
