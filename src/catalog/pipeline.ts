import { boundText } from '../support/bounded-output.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { Limiter } from '../support/limiter.ts';
import type { Log } from '../support/log.ts';
import { timerMs } from '../support/units.ts';
import { Activity } from './activity.ts';
import type { Approvals } from './approval/types.ts';
import { checkArguments, maskSecrets } from './arguments.ts';
import { type Audit, type AuditEvent, recordable } from './audit.ts';
import { InputNeeded } from './client-link.ts';
import { errorResult, type ToolResult } from './content.ts';
import type { CallContext, ToolContext } from './context.ts';
import type { Arguments } from './parameter.ts';
import { endingOf } from './refusal.ts';
import type { Tasks } from './task.ts';
import { describeTask } from './task-text.ts';
import type { Tool } from './tool.ts';

export interface PipelineOptions {
  readonly log: Log;
  readonly tasks: Tasks;
  readonly audit: Audit;
  readonly approvals: Approvals;
  /** 0 for never. */
  readonly promoteAfterSeconds: number;
  readonly limits: { readonly maxOutputBytes: number; readonly maxQueuedCommands: number };
}

type Ending = Pick<AuditEvent, 'outcome' | 'reason' | 'approval' | 'exitCode' | 'task'>;
type Recorder = (ending: Ending) => void;

/** The one path that every tool call takes. */
export class Pipeline {
  readonly #limiters = new Map<string, Limiter>();

  constructor(private readonly options: PipelineOptions) {}

  async call(tool: Tool, sent: unknown, request: CallContext): Promise<ToolResult> {
    const started = performance.now();
    const call = {
      caller: request.caller,
      kind: 'tool',
      name: tool.name,
      arguments: recordable(sent, tool.parameters),
    } as const;
    const record: Recorder = (ending) =>
      this.options.audit.record({ ...call, ...ending, durationMs: performance.now() - started });
    let args: Arguments;
    try {
      args = await checkArguments(tool.name, tool.parameters, sent);
    } catch (error) {
      record(endingOf(error, request.signal));
      return errorResult(this.#explain(error, tool, request.signal));
    }

    const activity = new Activity(tool, args, request, this.options.tasks);
    const { promoteAfterSeconds } = this.options;
    // Where there is no room for a task, the call simply goes on.
    const promote = () => activity.becomeTask().catch(() => {});
    const mayPromote = promoteAfterSeconds > 0 && !tool.staysCall && !request.progress;
    const promotion = mayPromote ? setTimeout(promote, timerMs(promoteAfterSeconds)) : undefined;
    const work = this.#work(tool, args, request, activity, record);
    const result = await Promise.race([work, activity.handleDue]).finally(() => clearTimeout(promotion));
    if (result && !activity.isTask) return result;
    if (!activity.hasFinished) record({ outcome: 'started', ...activity.forRecord() });
    return this.#handle(tool, request, activity);
  }

  async #work(
    tool: Tool,
    args: Arguments,
    request: CallContext,
    activity: Activity,
    record: Recorder,
  ): Promise<ToolResult> {
    const context = this.#contextFor(tool, args, request, activity);
    const { confirm } = tool;
    let result: ToolResult | undefined;
    let ending: Ending | undefined;
    try {
      if (confirm) await context.approve(confirm === true ? undefined : confirm(maskSecrets(args, tool.parameters)));
      if (tool.async || (request.asTask && !tool.staysCall)) await activity.becomeTask();
      result = await this.#admit(tool, activity.signal, () => tool.run(args, context));
      if (!tool.boundsOwnOutput) result = this.#bound(result, activity);
      ending = activity.endingWith(result);
    } catch (error) {
      ending = endingOf(error, activity.signal);
      if (error instanceof InputNeeded && !activity.isTask) throw error;
      result = errorResult(this.#explain(error, tool, activity.signal));
    } finally {
      await activity.finish(result);
      if (ending) record({ ...activity.forRecord(), ...ending });
    }
    return result;
  }

  #contextFor(tool: Tool, args: Arguments, request: CallContext, activity: Activity): ToolContext {
    const { progress } = request;
    let approval: Promise<string> | undefined;
    const context: ToolContext = {
      ...request,
      activity,
      signal: activity.signal,
      // A task's request has been answered, so nothing more may be sent about it.
      progress: progress && ((update) => activity.isTask || progress(update)),
      approve: async (message) => {
        approval ??= this.options.approvals.require(
          { tool: tool.name, args, parameters: tool.parameters, message },
          context,
        );
        activity.approvedVia = await approval;
      },
    };
    return context;
  }

  #handle(tool: Tool, { caller, onTask }: CallContext, activity: Activity): ToolResult {
    const task = this.options.tasks.get(activity.id, caller);
    onTask?.(task);
    // Clients reject a result that does not fit the advertised output schema, unless it is marked as an error.
    return tool.outputSchema && !tool.async ? { ...describeTask(task), isError: true } : describeTask(task);
  }

  #admit(tool: Tool, signal: AbortSignal, run: () => Promise<ToolResult>): Promise<ToolResult> {
    const { name, concurrency } = tool;
    signal.throwIfAborted();
    // The task registry counts an async tool's runs, across gateways.
    if (concurrency === undefined || tool.async) return run();
    const key = `${concurrency} ${name}`;
    const refusal = `${name} is busy: it runs ${concurrency} at a time and its queue is full. Try again shortly.`;
    const limiter = this.#limiters.get(key) ?? new Limiter(concurrency, this.options.limits.maxQueuedCommands, refusal);
    this.#limiters.set(key, limiter);
    return limiter.run(signal, run);
  }

  #bound(result: ToolResult, activity: Activity): ToolResult {
    const { maxOutputBytes } = this.options.limits;
    const content = result.content.map((item) => {
      if (item.type !== 'text' || Buffer.byteLength(item.text) <= maxOutputBytes) return item;
      const kept = activity.hasSecretResult ? undefined : activity.keepOutput();
      kept?.write(Buffer.from(item.text));
      kept?.close();
      return { ...item, text: boundText(item.text, maxOutputBytes, kept?.advice()) };
    });
    return { ...result, content };
  }

  #explain(error: unknown, tool: Tool, signal: AbortSignal): string {
    if (error instanceof UserError) return error.message;
    if (error instanceof InputNeeded)
      return `${tool.name} has a question for the client, which a task cannot ask. Call it directly.`;
    if (signal.aborted) return 'The call was cancelled.';
    this.options.log.error({ tool: tool.name, err: error }, 'A tool failed unexpectedly');
    return `${tool.name} failed unexpectedly: ${messageOf(error)}`;
  }
}
