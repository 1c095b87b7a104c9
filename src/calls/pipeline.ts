import type { Audit } from '../audit/audit.ts';
import { boundedCall } from '../audit/bounded-arguments.ts';
import { maskSecrets } from '../catalog/arguments.ts';
import { InputNeeded } from '../catalog/client-link.ts';
import { errorResult, type ToolResult } from '../catalog/content.ts';
import type { CallContext } from '../catalog/context.ts';
import { type Arguments, forRecord } from '../catalog/parameter.ts';
import { argumentsFor, needsApproval, type Tool, type ToolContext } from '../catalog/tool.ts';
import { inTurn } from '../linux/files/turns.ts';
import { maskKnown } from '../masking/known.ts';
import { boundText } from '../support/bounded-output.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { Limiter } from '../support/limiter.ts';
import type { Log } from '../support/log.ts';
import { timerMs } from '../support/units.ts';
import { unlessAborted } from '../support/waiting.ts';
import type { Approvals } from './approvals/approvals.ts';
import { withWaysToAnswer } from './approvals/waiting-channel.ts';
import { type AskingContext, Call, newCallId } from './call.ts';
import { CallRecord } from './call-record.ts';
import { maskedResult } from './masked.ts';
import type { TaskRegistry } from './tasks/registry.ts';
import { describeTask } from './tasks/text.ts';
import { requestKey, WaitingCalls } from './waiting-calls.ts';

export interface PipelineOptions {
  readonly log: Log;
  readonly tasks: TaskRegistry;
  readonly audit: Audit;
  readonly approvals: Approvals;
  /** 0 for never. */
  readonly promoteAfterSeconds: number;
  readonly promoteWithProgress?: boolean;
  readonly ignoreArguments?: readonly string[];
  readonly limits: { readonly maxOutputBytes: number; readonly maxQueuedCommands: number };
}

/** A call whose arguments have been checked. */
interface Checked {
  readonly tool: Tool;
  /** Of the catalog that the tool is from. */
  readonly revision: number;
  readonly args: Arguments;
  readonly request: CallContext;
  readonly record: CallRecord;
}

/** The one path that every tool call takes. */
export class Pipeline {
  readonly waiting = new WaitingCalls();
  readonly #limiters = new Map<string, Limiter>();

  constructor(private readonly options: PipelineOptions) {}

  async call(named: Tool, revision: number, sent: unknown, request: CallContext): Promise<ToolResult> {
    const record = new CallRecord(this.options.audit, newCallId(), named, sent, request.caller);
    try {
      const { tool, args } = await this.check(named, sent, request);
      record.willRun(tool, args);
      const checked = { tool, revision, args, request, record };
      return needsApproval(tool, args) ? await this.#startUnlessWaiting(checked) : await this.#start(checked);
    } catch (error) {
      record.failed(error, request.signal);
      if (error instanceof InputNeeded) throw error;
      return errorResult(this.#explain(error, named, request.signal));
    }
  }

  /** The arguments as the tool will get them, and the tool that will. */
  async check(tool: Tool, sent: unknown, request: CallContext): Promise<{ tool: Tool; args: Arguments }> {
    const given = await argumentsFor(tool, sent, this.options.ignoreArguments);
    const args = tool.prepare ? await tool.prepare(given, request) : given;
    return tool.resolve ? tool.resolve(args, request) : { tool, args };
  }

  /** A repeat of a call that still waits for approval gets that call's handle, so that a person is asked once. */
  async #startUnlessWaiting(checked: Checked): Promise<ToolResult> {
    const { tool, revision, args, request, record } = checked;
    const key = requestKey(request.caller, tool.name, revision, args);
    for (let twin = this.waiting.find(key); twin; twin = this.waiting.find(key)) {
      await unlessAborted(Promise.race([twin.call.handleDue, twin.answered]), request.signal);
      if (twin.call.isTask && twin.call.waitsForPerson) {
        record.repeats(twin.call);
        return this.#handle(tool, request, twin.call);
      }
      await unlessAborted(twin.answered, request.signal);
    }
    return this.#start(checked);
  }

  /** Gives the call's result, or its handle if it becomes a task first. */
  async #start(checked: Checked): Promise<ToolResult> {
    const { tool, args, request, record } = checked;
    const details = () => ({
      ...boundedCall(maskSecrets(args, forRecord(tool.parameters)), record.command),
      changes: record.changes,
      change: record.pendingChange,
    });
    const call = new Call(record.id, tool, details, request, this.options.tasks);
    const promotion = this.#planPromotion(tool, request, call);
    const work = this.#work(checked, call);
    const result = await Promise.race([work, call.handleDue]).finally(() => clearTimeout(promotion));
    if (result && !call.isTask) return result;
    record.started(call);
    return this.#handle(tool, request, call);
  }

  #planPromotion(tool: Tool, request: CallContext, call: Call): NodeJS.Timeout | undefined {
    const { promoteAfterSeconds, promoteWithProgress } = this.options;
    if (tool.staysCall || promoteAfterSeconds === 0) return undefined;
    // Where there is no room for a task, the call simply goes on.
    const promote = () => call.becomeTask().catch(() => {});
    if (promoteWithProgress && !request.waitsForResult) return setTimeout(promote, timerMs(promoteAfterSeconds));
    // Progress keeps some clients waiting, but none is sent while a person decides.
    const promoteIfSilent = () => (!request.progress || call.waitsForPerson) && promote();
    return setTimeout(promoteIfSilent, timerMs(promoteAfterSeconds));
  }

  async #work(checked: Checked, call: Call): Promise<ToolResult> {
    const { tool, args, request, record } = checked;
    const context = this.#contextFor(checked, call);
    try {
      if (needsApproval(tool, args)) await context.approve();
      if (tool.async || (request.asTask && !tool.staysCall)) await call.becomeTask();
      const whole = maskedResult(await this.#inTurn(checked, call, () => tool.run(args, context)));
      const result = tool.boundsOwnOutput ? whole : this.#bound(whole, call);
      // A result that cannot be delivered is kept as a task, where its client can look for it.
      if (!tool.staysCall && !call.signal.aborted && request.isCutOff?.()) await call.becomeTask().catch(() => {});
      await call.end(result, (task) => record.ended(call, result, task));
      return result;
    } catch (error) {
      const asksClient = error instanceof InputNeeded && !call.isTask;
      const result = asksClient ? undefined : errorResult(this.#explain(error, tool, call.signal));
      await call.end(result, (task) => record.failed(error, call.signal, call, task));
      if (!result) throw error;
      return result;
    }
  }

  #contextFor({ tool, revision, args, request, record }: Checked, call: Call): ToolContext {
    const { progress, caller } = request;
    let approval: Promise<void> | undefined;
    const seekApproval = (message: string | undefined) => {
      const asked = { tool, revision, args, message };
      const verdict = call.seekApproval(() => record.withVerdict(call, this.options.approvals.require(asked, context)));
      this.waiting.add(requestKey(caller, tool.name, revision, args), call, caller, verdict);
      return verdict;
    };
    const context: AskingContext = {
      ...request,
      call,
      signal: call.signal,
      // A task's request has been answered, so nothing more may be sent about it.
      progress: progress && ((update) => call.isTask || progress(update)),
      approve(message) {
        approval ??= seekApproval(message);
        return approval;
      },
    };
    return context;
  }

  async #handle(tool: Tool, { caller }: CallContext, call: Call): Promise<ToolResult> {
    const { tasks } = this.options;
    const task = await tasks.get(call.id, caller);
    const handle = withWaysToAnswer(describeTask(task, tasks.now(), true), call.waysToAnswer);
    // Clients reject a result that does not fit the advertised output schema, unless it is marked as an error.
    return tool.outputSchema && !tool.async ? { ...handle, isError: true } : handle;
  }

  /** Keeps to the tool's `lock` and `concurrency`. The task registry counts an async tool's runs instead, across gateways. */
  #inTurn({ tool, request, record }: Checked, call: Call, work: () => Promise<ToolResult>): Promise<ToolResult> {
    const { name, concurrency, lock } = tool;
    const start = () => {
      call.enter('running');
      return record.run(call, work);
    };
    // The lock's file is a profile's own, so only this holds between workers.
    const run = () => {
      if (!lock) return start();
      call.enter('queued');
      return inTurn(`lock ${lock}`, { signal: call.signal, caller: request.caller }, start);
    };
    call.signal.throwIfAborted();
    if (concurrency === undefined || tool.async) return run();
    const key = `${concurrency} ${name}`;
    const refusal = `${name} is busy: it runs ${concurrency} at a time and its queue is full. Try again shortly.`;
    const limiter = this.#limiters.get(key) ?? new Limiter(concurrency, this.options.limits.maxQueuedCommands, refusal);
    this.#limiters.set(key, limiter);
    call.enter('queued');
    return limiter.run(call.signal, run, request.caller.name);
  }

  #bound(result: ToolResult, call: Call): ToolResult {
    const { maxOutputBytes } = this.options.limits;
    const content = result.content.map((item) => {
      if (item.type !== 'text' || Buffer.byteLength(item.text) <= maxOutputBytes) return item;
      const kept = call.hasSecretResult ? undefined : call.keepOutput();
      kept?.write(Buffer.from(item.text));
      kept?.close();
      return { ...item, text: boundText(item.text, maxOutputBytes, kept?.advice()) };
    });
    return { ...result, content };
  }

  #explain(error: unknown, tool: Tool, signal: AbortSignal): string {
    if (error instanceof UserError) return maskKnown(error.message);
    if (error instanceof InputNeeded)
      return `${tool.name} has a question for the client, which a task cannot ask. Call it directly.`;
    if (signal.aborted) return 'The call was cancelled.';
    this.options.log.error({ tool: tool.name, err: error }, 'A tool failed unexpectedly');
    return `${tool.name} failed unexpectedly: ${messageOf(error)}`;
  }
}
