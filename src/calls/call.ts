// A call goes through the states below, and at any of them it can also become a task. Its client then gets a handle
// instead of the result. The handle is due once the task is safe to leave: `#isSafeToLeave` has the rule.

import { randomUUID } from 'node:crypto';
import { boundedArguments, boundedCommand } from '../audit/bounded-arguments.ts';
import type { WayToAnswer } from '../catalog/approval.ts';
import { maskSecrets } from '../catalog/arguments.ts';
import type { ToolResult } from '../catalog/content.ts';
import type { CallContext } from '../catalog/context.ts';
import type { HostOutcome, Job, KeptOutput } from '../catalog/job.ts';
import { forRecord, type Parameters } from '../catalog/parameter.ts';
import type { ApprovalRecord, Task } from '../state/task.ts';
import type { TaskControl, Tasks } from './tasks/tasks.ts';

/**
 * - `new`: its arguments have been checked.
 * - `asking`: a request for approval is being put to a person.
 * - `waiting`: that person has not answered yet.
 * - `queued`: it waits for one of its tool's turns.
 * - `running`: its tool is at work.
 * - `detached`: its job goes on even if this gateway stops.
 * - `ended`: it has a result, or was refused.
 */
type CallState = 'new' | 'asking' | 'waiting' | 'queued' | 'running' | 'detached' | 'ended';

/** The longest that a handle waits for its job to detach. */
const DETACH_WAIT_MS = 10_000;

interface CalledTool {
  readonly name: string;
  readonly parameters: Parameters;
  readonly profile?: string;
  readonly async?: boolean;
  readonly concurrency?: number;
  readonly detaches?: boolean;
}

/** Twelve random hex digits. */
export const newCallId = (): string => randomUUID().slice(-12);

export class Call {
  /** Resolves when the call is a task and its client should get the handle. */
  readonly handleDue: Promise<void>;
  /** The arguments that the tool has found to hold no secret. See `Parameter.recorded`. */
  readonly disclosed = new Set<string>();
  waysToAnswer?: readonly WayToAnswer[];
  readonly #createdAt = Date.now();
  readonly #controller = new AbortController();
  readonly #abort = () => this.stop();
  #releaseHandle = () => {};
  #state: CallState = 'new';
  #pendingReason: string | undefined;
  #approval: ApprovalRecord | undefined;
  #job: Job | undefined;
  #exitCode: number | undefined;
  #hasSecretResult = false;
  #adoption: Promise<void> | undefined;
  #task: TaskControl | undefined;
  #staysAttached = false;

  /** `id` also names the call's task and its kept output. `masked` gives what the task stores, without secrets. */
  constructor(
    readonly id: string,
    private readonly tool: CalledTool,
    private readonly masked: () => Pick<Task, 'arguments' | 'command' | 'changes'>,
    private readonly request: CallContext,
    private readonly tasks: Tasks,
  ) {
    this.handleDue = new Promise((resolve) => {
      this.#releaseHandle = resolve;
    });
    if (request.signal.aborted) this.stop();
    request.signal.addEventListener('abort', this.#abort);
  }

  get state(): CallState {
    return this.#state;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get isTask(): boolean {
    return this.#task !== undefined;
  }

  /** Whether the client chose to make it a task. Such a task gains no rights over a call: it waits for a turn too. */
  get isClientsTask(): boolean {
    return this.request.asTask === true && !this.tool.async;
  }

  get approval(): ApprovalRecord | undefined {
    return this.#approval;
  }

  get exitCode(): number | undefined {
    return this.#exitCode;
  }

  get hosts(): readonly HostOutcome[] | undefined {
    return this.#job?.hosts?.();
  }

  get hasSecretResult(): boolean {
    return this.#hasSecretResult;
  }

  /** For a tool whose result must never reach the disk. */
  keepResultSecret(): void {
    this.#hasSecretResult = true;
  }

  disclose(argument: string): void {
    this.disclosed.add(argument);
  }

  keepOutput(): KeptOutput | undefined {
    return this.tasks.keepOutput(this.id, this.request.caller);
  }

  /** The last lines of its job's output. */
  latest(): string {
    return this.#job?.latest() ?? '';
  }

  stop(): void {
    this.#controller.abort();
    this.#job?.stop();
  }

  enter(state: 'queued' | 'running'): void {
    this.#moveTo(state);
  }

  /** Runs the search for a person's yes, then goes back to the state before. */
  async seekApproval(seek: () => Promise<ApprovalRecord>): Promise<void> {
    const before = this.#state;
    this.#state = 'asking';
    this.#approval = await seek();
    this.#pendingReason = undefined;
    this.#moveTo(before);
  }

  /** For a channel that has put its question. A task reads as pending, for `reason`, until the answer comes. */
  awaitPerson<Answer>(reason: string, answer: Promise<Answer>): Promise<Answer> {
    this.#pendingReason = reason;
    this.#moveTo('waiting');
    return answer.finally(() => this.#moveTo('asking'));
  }

  /** Makes `job` the call's work, and gives its result. */
  async follow(job: Job): Promise<ToolResult> {
    this.#job = job;
    if (this.signal.aborted) job.stop();
    this.#detach();
    const { result, exitCode } = await job.result;
    this.#exitCode = exitCode;
    return result;
  }

  /** From here on the work goes on without the request. Throws a UserError where there is no room for a task. */
  becomeTask(pendingReason = this.#pendingReason): Promise<void> {
    this.#pendingReason = pendingReason;
    this.#adoption ??= this.#adopt().catch((error) => {
      this.#adoption = undefined;
      throw error;
    });
    return this.#adoption;
  }

  /** `report` is called once the end is saved, with the task if there is one. A task left to the next gateway is not reported. */
  async end(result: ToolResult | undefined, report: (task?: Task) => void): Promise<void> {
    this.request.signal.removeEventListener('abort', this.#abort);
    await this.#adoption?.catch(() => {});
    if (this.#task && result) {
      await this.#task.finish(
        { result, exitCode: this.#exitCode, hosts: this.hosts, isSecret: this.#hasSecretResult },
        report,
      );
      this.#releaseHandle();
    } else {
      report();
    }
    this.#state = 'ended';
  }

  #progress(): Pick<Task, 'status' | 'message' | 'approval'> {
    const message = this.#pendingReason;
    return { status: message ? 'pending' : 'running', message, approval: this.#approval };
  }

  async #adopt(): Promise<void> {
    const { name, concurrency = 1, async, profile } = this.tool;
    const { caller } = this.request;
    const masked = this.masked();
    const task: Task = {
      id: this.id,
      tool: name,
      caller: caller.name,
      roles: caller.roles,
      arguments: boundedArguments(maskSecrets(masked.arguments, forRecord(this.tool.parameters))),
      command: boundedCommand(masked.command),
      changes: masked.changes,
      profile,
      createdAt: this.#createdAt,
      ...this.#progress(),
    };
    const work = { latest: () => this.latest(), stop: this.#abort, release: () => this.#job?.release?.() };
    this.#task = await this.tasks.adopt(task, work, async ? concurrency : undefined);
    this.request.signal.removeEventListener('abort', this.#abort);
    this.#moveTo(this.#state);
    this.#detach();
  }

  #moveTo(state: CallState): void {
    this.#state = state;
    void this.#task?.update(this.#progress()).then(() => this.#releaseHandleIfSafe());
  }

  #detach(): void {
    if (!this.#task || !this.#job) return;
    setTimeout(this.#releaseHandle, DETACH_WAIT_MS).unref();
    void this.#task.detach(this.#job).then((isDetached) => {
      if (!isDetached) this.#staysAttached = true;
      else if (this.#state === 'running') this.#state = 'detached';
      this.#releaseHandleIfSafe();
    });
    if (this.#job.isQueued?.()) this.#releaseHandle();
  }

  #releaseHandleIfSafe(): void {
    if (this.#isSafeToLeave()) this.#releaseHandle();
  }

  /** A handle promises that a waiting call can be answered, and that a job which can outlive the gateway does. */
  #isSafeToLeave(): boolean {
    if (this.#state === 'new' || this.#state === 'asking') return false;
    return this.#state !== 'running' || !this.tool.detaches || this.#staysAttached;
  }
}
