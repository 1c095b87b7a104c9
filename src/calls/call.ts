import { randomUUID } from 'node:crypto';
import type { Basis, WayToAnswer } from '../catalog/approval.ts';
import type { Change } from '../catalog/change.ts';
import type { ToolResult } from '../catalog/content.ts';
import type { CallContext } from '../catalog/context.ts';
import type { HostOutcome, Job, JobEnd, KeptOutput } from '../catalog/job.ts';
import type { Tool, ToolCall, ToolContext } from '../catalog/tool.ts';
import type { ApprovalRecord, Task } from '../state/task.ts';
import type { OwnedTask } from './tasks/owned-task.ts';
import type { TaskRegistry } from './tasks/registry.ts';

/**
 * ```
 * checked ──► queued ──► running ──► ended      A refusal, an error or a cancellation ends a call in any state.
 *    └──────────────────────▲
 * ```
 * Approval is sought while it is `checked`, or by the tool itself while it is `running`. In any state it can become a
 * task, and its client then gets a handle instead of the result.
 */
type CallState = 'checked' | 'queued' | 'running' | 'ended';

/** The longest that a handle waits for its job to detach. */
const DETACH_WAIT_MS = 10_000;

/** What a task stores of the call itself, without secrets. */
type CallDetails = Pick<Task, 'arguments' | 'command' | 'changes' | 'change'>;

/** Twelve random hex digits. */
export const newCallId = (): string => randomUUID().slice(-12);

/** The context of a call in the gateway, where a person can be asked about it. */
export type AskingContext = ToolContext & { readonly call: Call };

export class Call implements ToolCall {
  /** Resolves when the call is a task and its client should get the handle. */
  readonly handleDue: Promise<void>;
  /** The arguments that the tool has found to hold no secret. */
  readonly disclosed = new Set<string>();
  /** Set by a channel whose answer comes from outside the call, for the call's handle. */
  waysToAnswer?: readonly WayToAnswer[];
  basis?: Basis;
  readonly #startedAt = performance.now();
  readonly #controller = new AbortController();
  readonly #abort = () => this.stop();
  #releaseHandle = () => {};
  #state: CallState = 'checked';
  #isSeekingApproval = false;
  #waitsForPerson = false;
  #pendingReason: string | undefined;
  #approval: ApprovalRecord | undefined;
  #job: Job | undefined;
  #jobEnd: JobEnd | undefined;
  #hasTriedToDetach = false;
  #hasSecretResult = false;
  #becomingTask: Promise<void> | undefined;
  #task: OwnedTask | undefined;

  constructor(
    readonly id: string,
    private readonly tool: Tool,
    private readonly details: () => CallDetails,
    private readonly request: CallContext,
    private readonly tasks: TaskRegistry,
  ) {
    this.handleDue = new Promise((resolve) => {
      this.#releaseHandle = resolve;
    });
    if (request.signal.aborted) this.stop();
    request.signal.addEventListener('abort', this.#abort);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get isTask(): boolean {
    return this.#task !== undefined;
  }

  get isClientsTask(): boolean {
    return this.request.asTask === true && !this.tool.async;
  }

  /** Whether a person has the request for approval, and has not answered. */
  get waitsForPerson(): boolean {
    return this.#waitsForPerson;
  }

  get approval(): ApprovalRecord | undefined {
    return this.#approval;
  }

  get exitCode(): number | undefined {
    return this.#jobEnd?.exitCode;
  }

  get hosts(): readonly HostOutcome[] | undefined {
    return this.#job?.hosts?.();
  }

  get stopReason(): string | undefined {
    return this.#jobEnd?.stopReason;
  }

  change(): Change | undefined {
    return this.#jobEnd?.change;
  }

  /** Whether its work may or may not have been done. */
  get isEndUnknown(): boolean {
    return this.#jobEnd?.isUnknown === true;
  }

  get hasSecretResult(): boolean {
    return this.#hasSecretResult;
  }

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
    this.#state = state;
    this.#tellTask();
  }

  async seekApproval(seek: () => Promise<ApprovalRecord>): Promise<void> {
    this.#isSeekingApproval = true;
    this.#approval = await seek();
    this.#isSeekingApproval = false;
    this.#pendingReason = undefined;
    this.#tellTask();
  }

  /** For a channel that has put its question. A task reads as pending, for `reason`, until the answer comes. */
  awaitPerson<Answer>(reason: string, answer: Promise<Answer>): Promise<Answer> {
    this.#pendingReason = reason;
    this.#waitsForPerson = true;
    this.#tellTask();
    return answer.finally(() => {
      this.#waitsForPerson = false;
    });
  }

  async follow(job: Job): Promise<ToolResult> {
    this.#job = job;
    if (this.signal.aborted) job.stop();
    this.#detach();
    this.#jobEnd = await job.result;
    return this.#jobEnd.result;
  }

  /** From here on the work goes on without the request. Throws a UserError where there is no room for a task. */
  becomeTask(pendingReason = this.#pendingReason): Promise<void> {
    this.#pendingReason = pendingReason;
    this.#becomingTask ??= this.#addTask().catch((error) => {
      this.#becomingTask = undefined;
      throw error;
    });
    return this.#becomingTask;
  }

  /** `report` is called once the end is saved, with the task if there is one. A task left to the next gateway is not reported. */
  async end(result: ToolResult | undefined, report: (task?: Task) => void): Promise<void> {
    this.request.signal.removeEventListener('abort', this.#abort);
    await this.#becomingTask?.catch(() => {});
    this.#state = 'ended';
    if (!this.#task || !result) return report();
    const end = { ...this.#jobEnd, result, hosts: this.hosts, isSecret: this.#hasSecretResult };
    await this.tasks.finish(this.#task, end, report);
    this.#releaseHandle();
  }

  #progress(): Pick<Task, 'status' | 'message' | 'approval'> {
    const message = this.#pendingReason;
    return { status: message ? 'pending' : 'running', message, approval: this.#approval };
  }

  async #addTask(): Promise<void> {
    const { name, concurrency = 1, async, profile } = this.tool;
    const { caller } = this.request;
    const task: Task = {
      id: this.id,
      tool: name,
      caller: caller.name,
      roles: caller.roles,
      profile,
      createdAt: Math.round(this.tasks.now() - (performance.now() - this.#startedAt)),
      ...this.details(),
      ...this.#progress(),
    };
    this.#task = await this.tasks.add(task, () => this.#controller.abort(), async ? concurrency : undefined);
    this.request.signal.removeEventListener('abort', this.#abort);
    this.#tellTask();
    this.#detach();
  }

  #tellTask(): void {
    void this.#task?.update(this.#progress()).then(() => this.#releaseHandleIfSafe());
  }

  #detach(): void {
    if (!this.#task || !this.#job) return;
    setTimeout(this.#releaseHandle, DETACH_WAIT_MS).unref();
    void this.#task.detach(this.#job).then(() => {
      this.#hasTriedToDetach = true;
      this.#releaseHandleIfSafe();
    });
    if (this.#job.isQueued?.()) this.#releaseHandle();
  }

  #releaseHandleIfSafe(): void {
    if (this.#isSafeToLeave()) this.#releaseHandle();
  }

  /** A handle promises that a waiting call can be answered, and that a job which can outlive the gateway does. */
  #isSafeToLeave(): boolean {
    if (this.#isSeekingApproval) return this.#waitsForPerson;
    if (this.#state === 'running') return !this.tool.detaches || this.#hasTriedToDetach;
    return this.#state !== 'checked';
  }
}
