import { randomBytes } from 'node:crypto';
import { maskSecrets } from './arguments.ts';
import type { AuditEvent } from './audit.ts';
import { errorResult, type ToolResult } from './content.ts';
import type { CallContext } from './context.ts';
import type { Arguments } from './parameter.ts';
import type { KeptOutput, MoveWork, Task, TaskControl, Tasks } from './task.ts';
import type { Tool } from './tool.ts';

/** How long a handle waits for its command to be safe from a crash. A queued command takes longer. */
const MOVE_WAIT_MS = 1000;

interface OutputSource {
  latest(): string;
  keep(): void;
}

/** A tool call under way, which may become a task. */
export class Activity {
  exitCode: number | undefined;
  approvedVia: string | undefined;
  hasFinished = false;
  /** Set by a tool whose result must never reach the disk. */
  hasSecretResult = false;
  /** Set once another process has taken over the work. */
  movedResult: Promise<ToolResult> | undefined;
  /** Resolves when the call is a task and its handle is due. */
  readonly handleDue: Promise<void>;
  readonly #createdAt = Date.now();
  readonly #controller = new AbortController();
  readonly #abort = () => this.#controller.abort();
  #release = () => {};
  #id: string | undefined;
  #adoption: Promise<void> | undefined;
  #task: TaskControl | undefined;
  #pendingReason: string | undefined;
  #output: OutputSource | undefined;
  #move: MoveWork | undefined;
  /** The task as the process that took it over left it. */
  #moved: Task | undefined;

  constructor(
    private readonly tool: Tool,
    private readonly args: Arguments,
    private readonly request: CallContext,
    private readonly tasks: Tasks,
  ) {
    this.handleDue = new Promise((resolve) => {
      this.#release = resolve;
    });
    if (request.signal.aborted) this.#abort();
    request.signal.addEventListener('abort', this.#abort);
  }

  /** Names the call's task and its kept output. */
  get id(): string {
    this.#id ??= randomBytes(6).toString('hex');
    return this.#id;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get isTask(): boolean {
    return this.#task !== undefined;
  }

  /** From here on the work goes on without the request. Throws a UserError where there is no room for a task. */
  becomeTask(): Promise<void> {
    this.#adoption ??= this.#adopt().catch((error) => {
      this.#adoption = undefined;
      throw error;
    });
    return this.#adoption;
  }

  /** Shows the task as pending for `reason` while `wait` runs. */
  async pending<T>(reason: string, wait: () => Promise<T>): Promise<T> {
    this.#setPending(reason);
    try {
      return await wait();
    } finally {
      this.#setPending(undefined);
    }
  }

  keepOutput(): KeptOutput | undefined {
    return this.tasks.keepOutput(this.id, this.request.caller);
  }

  /** Names the output that the task shows and keeps. */
  follow(output: OutputSource): void {
    this.#output = output;
    if (this.#task) output.keep();
  }

  /** Offers work that another process can carry on, should the call become a task. */
  offer(move: MoveWork): void {
    this.#move = move;
    this.#tryMove();
  }

  async finish(result: ToolResult | undefined): Promise<void> {
    this.request.signal.removeEventListener('abort', this.#abort);
    await this.#adoption?.catch(() => {});
    if (result && !this.movedResult)
      this.#task?.finish(result, { exitCode: this.exitCode, secret: this.hasSecretResult });
    this.hasFinished = true;
    if (this.#task) this.#release();
  }

  forRecord(): Pick<AuditEvent, 'approval' | 'exitCode' | 'task'> {
    return {
      approval: this.approvedVia ? { verdict: 'approved', channel: this.approvedVia } : undefined,
      exitCode: this.exitCode ?? this.#moved?.exitCode,
      task: this.#task && this.id,
    };
  }

  /** Nothing for a task that goes on without this gateway. */
  endingWith({ isError }: ToolResult): Pick<AuditEvent, 'outcome'> | undefined {
    if (this.movedResult && !this.#moved?.result) return undefined;
    const wasCancelled = this.signal.aborted || this.#moved?.status === 'cancelled';
    return { outcome: !isError ? 'ok' : wasCancelled ? 'cancelled' : 'error' };
  }

  async #adopt(): Promise<void> {
    const { name, parameters, concurrency = 1, async } = this.tool;
    this.#task = await this.tasks.adopt({
      id: this.id,
      tool: name,
      caller: this.request.caller,
      arguments: maskSecrets(this.args, parameters),
      createdAt: this.#createdAt,
      concurrency: async ? concurrency : undefined,
      latestOutput: () => this.#output?.latest() ?? '',
      abort: this.#abort,
    });
    this.request.signal.removeEventListener('abort', this.#abort);
    if (this.#pendingReason) this.#task.setPending(this.#pendingReason);
    this.#output?.keep();
    this.#tryMove();
    // By the next turn of the event loop, a tool that runs a command has said so.
    setImmediate(() => (this.#output ? setTimeout(this.#release, MOVE_WAIT_MS).unref() : this.#release()));
  }

  #setPending(reason: string | undefined): void {
    this.#pendingReason = reason;
    this.#task?.setPending(reason);
  }

  #tryMove(): void {
    if (!this.#task || !this.#move) return;
    const moved = this.#task.move(this.#move);
    this.#move = undefined;
    this.movedResult = moved?.finished.then((task) => {
      this.#moved = task;
      return task?.result ?? errorResult('The task goes on without this gateway.');
    });
    void Promise.resolve(moved?.sent).then(this.#release);
  }
}
