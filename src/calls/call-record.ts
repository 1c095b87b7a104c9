import { type Audit, recordable } from '../audit/audit.ts';
import type { AuditEvent } from '../audit/event.ts';
import { SECRET_MASK, shown } from '../catalog/arguments.ts';
import type { Change } from '../catalog/change.ts';
import { toObject } from '../catalog/coerce.ts';
import { type ToolResult, textOf } from '../catalog/content.ts';
import type { Caller } from '../catalog/context.ts';
import type { Arguments } from '../catalog/parameter.ts';
import { forRecord } from '../catalog/parameter.ts';
import { commandOf, mayChange, type Tool } from '../catalog/tool.ts';
import type { ApprovalRecord, Task } from '../state/task.ts';
import { UserError } from '../support/errors.ts';
import { NotApprovedError } from './approvals/channel.ts';
import { endingOf } from './audited-errors.ts';
import type { Call } from './call.ts';

type Line = Pick<AuditEvent, 'outcome'> & Partial<AuditEvent>;

const formOf = (call: Call) => (call.isTask ? 'task' : 'call');

function outcomeOf({ status, wasInterrupted, isUnknown }: Task): AuditEvent['outcome'] {
  if (status !== 'failed') return status === 'cancelled' ? status : 'ok';
  if (wasInterrupted) return 'interrupted';
  return isUnknown ? 'unknown' : 'error';
}

function outcomeOfCall(call: Call, { isError }: ToolResult): AuditEvent['outcome'] {
  if (!isError) return 'ok';
  if (call.isEndUnknown) return 'unknown';
  return call.signal.aborted ? 'cancelled' : 'error';
}

/** The last line of a task that another gateway started. */
export function endOfTask(task: Task): AuditEvent {
  const { id, tool, caller, roles = [], approval, exitCode, createdAt, finishedAt = createdAt } = task;
  return {
    caller: { name: caller, roles },
    kind: 'tool',
    name: tool,
    arguments: task.arguments,
    call: id,
    changes: task.changes ?? true,
    change: task.change,
    command: task.command,
    profile: task.profile,
    approval,
    exitCode,
    hosts: task.hosts,
    stopReason: task.stopReason,
    task: id,
    outcome: outcomeOf(task),
    durationMs: finishedAt - createdAt,
    output: task.result && textOf(task.result),
  };
}

/** Writes the audit lines of one tool call: its start if it is a change or a task, a verdict, and its one end. */
export class CallRecord {
  readonly #startedAt = performance.now();
  #startedAs: 'call' | 'task' | undefined;
  /** Resolves with why the latest line was lost, if it was. */
  #whyLost: Promise<string | undefined> | undefined;
  #isStarting = false;
  #hasRun = false;
  #hasEnded = false;
  #command: string | undefined;
  /** The checked arguments, until the command has been written out from them. */
  #argsForCommand: Arguments | undefined;
  #changes: boolean | undefined;
  #pendingChange: Change | undefined;

  constructor(
    private readonly audit: Audit,
    readonly id: string,
    private tool: Tool,
    private readonly sent: unknown,
    private readonly caller: Caller,
  ) {}

  get command(): string | undefined {
    const args = this.#argsForCommand;
    this.#argsForCommand = undefined;
    if (args) this.#command = commandOf(this.tool, args);
    return this.#command;
  }

  get changes(): boolean {
    return this.#changes ?? mayChange(this.tool);
  }

  get pendingChange(): Change | undefined {
    return this.#pendingChange;
  }

  /** Notes the command for these checked arguments, unless no line is kept. */
  willRun(tool: Tool, args: Arguments): void {
    this.tool = tool;
    this.#pendingChange = tool.journal?.pending(args);
    this.#changes = mayChange(this.tool, args);
    if (this.audit.history) this.#argsForCommand = args;
  }

  /** Runs the tool. A change goes on record first, or is refused, since the gateway may not live to see its end. */
  run(call: Call, work: () => Promise<ToolResult>): Promise<ToolResult> {
    const start = () => {
      this.#hasRun = true;
      return work();
    };
    if (this.changes) return this.#requireOnRecord(call).then(start);
    // A read's only line is its last, so its command is written out while it runs.
    return Promise.all([start(), Promise.resolve().then(() => this.command)]).then(([result]) => result);
  }

  /** Writes one line for the start of an ordinary call, and one when it is a task. */
  started(call: Call): void {
    if (this.#hasEnded || this.#startedAs === formOf(call)) return;
    this.#startedAs = formOf(call);
    this.#write({ outcome: 'started' }, call);
  }

  /** Records a person's answer as soon as it is given, since the gateway may stop before the call ends. */
  async withVerdict(call: Call, verdict: Promise<ApprovalRecord>): Promise<ApprovalRecord> {
    try {
      const approval = await verdict;
      this.#write({ kind: 'approval', approval, outcome: 'ok' }, call);
      return approval;
    } catch (error) {
      const isDenial = error instanceof NotApprovedError && error.approval.verdict === 'denied';
      if (isDenial) this.#write({ kind: 'approval', approval: error.approval, outcome: 'refused' }, call);
      throw error;
    }
  }

  /** The same request already waits, as `twin`. */
  repeats(twin: Call): void {
    this.#end({ outcome: 'refused', reason: 'already_waiting', task: twin.id });
  }

  ended(call: Call, result: ToolResult, task: Task | undefined): void {
    const outcome = task ? outcomeOf(task) : outcomeOfCall(call, result);
    // A tool that comes with a role passes on another call's result, which may be a secret one.
    const isKept = this.audit.history && !call.hasSecretResult && !this.tool.comesWith;
    this.#end({ outcome, output: isKept ? textOf(result) : undefined }, call);
  }

  failed(error: unknown, signal: AbortSignal, call?: Call, task?: Task): void {
    // However a tool words it, work that was stopped midway was not refused.
    const wasStopped = this.#hasRun && signal.aborted && !(error instanceof NotApprovedError);
    if (wasStopped) this.#end({ outcome: task?.wasInterrupted ? 'interrupted' : 'cancelled' }, call);
    else {
      const ending = endingOf(error, signal);
      this.#end({ ...ending, message: ending.message && this.#withoutSecrets(ending.message, call) }, call);
    }
  }

  async #requireOnRecord(call: Call): Promise<void> {
    this.#isStarting = true;
    // A task's start may have been written long ago, when it began to wait.
    if (this.#startedAs && (await this.#whyLost)) this.#startedAs = undefined;
    this.started(call);
    const whyLost = await this.#whyLost;
    // CancelTask is such a tool, and nothing may keep a task from being stopped.
    if (!whyLost || this.tool.comesWith === 'any role') return;
    throw new UserError(
      `Nothing was run. ${this.tool.name} may change something, so it must be on record first, but ${whyLost}. Read-only tools still work.`,
    );
  }

  /** A message may quote an argument, whole or in part. */
  #withoutSecrets(message: string, call?: Call): string | undefined {
    const sent = toObject(this.sent) ?? {};
    const parameters = forRecord(this.tool.parameters, call?.disclosed);
    const withheld = Object.keys(sent).filter((name) => parameters[name]?.secret);
    const mayQuoteUnseen = this.#hasRun && withheld.some((name) => parameters[name]?.recorded);
    if (mayQuoteUnseen || call?.hasSecretResult) return undefined;
    const values = withheld.flatMap((name) => sent[name]).filter((value) => value !== '' && value !== undefined);
    const quotes = values.flatMap((value) => [shown(value), typeof value === 'string' ? value : shown(value)]);
    return quotes.reduce((text, quote) => text.replaceAll(quote, SECRET_MASK), message);
  }

  #end(line: Line, call?: Call): void {
    if (!this.#hasEnded) this.#write(line, call);
    this.#hasEnded = true;
  }

  /** A change is on record as not known from when it may begin until its end is told. */
  #changeFor({ kind, outcome }: Line, call?: Call): Change | undefined {
    const isApproved = kind === 'approval' && outcome === 'ok';
    const isCutShort = ['started', 'cancelled', 'interrupted', 'unknown'].includes(outcome);
    const mayHaveBegun = isApproved || ((this.#isStarting || call?.approval) && isCutShort);
    return call?.change() ?? (mayHaveBegun ? this.#pendingChange : undefined);
  }

  #write(line: Line, call?: Call): void {
    this.#whyLost = this.audit.tryRecord({
      caller: this.caller,
      kind: 'tool',
      name: this.tool.name,
      arguments: recordable(this.sent, forRecord(this.tool.parameters, call?.disclosed)),
      call: this.id,
      changes: this.changes,
      change: this.#pendingChange && this.#changeFor(line, call),
      command: this.command,
      profile: this.tool.profile,
      approval: call?.approval,
      exitCode: call?.exitCode,
      hosts: call?.hosts,
      stopReason: call?.stopReason,
      task: call?.isTask ? this.id : undefined,
      ...line,
      durationMs: performance.now() - this.#startedAt,
    });
  }
}
