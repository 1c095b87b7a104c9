import { boundText } from '../support/bounded-output.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { Limiter } from '../support/limiter.ts';
import type { Log } from '../support/log.ts';
import { checkArguments } from './arguments.ts';
import { InputNeeded } from './client-link.ts';
import { errorResult, type ToolResult } from './content.ts';
import type { CallContext } from './context.ts';
import type { Tool } from './tool.ts';

export interface PipelineOptions {
  readonly log: Log;
  readonly limits: { readonly maxOutputBytes: number; readonly maxQueuedCommands: number };
}

/** The one path that every tool call takes. */
export class Pipeline {
  readonly #limiters = new Map<string, Limiter>();

  constructor(private readonly options: PipelineOptions) {}

  async call(tool: Tool, sent: unknown, context: CallContext): Promise<ToolResult> {
    try {
      const args = await checkArguments(tool.name, tool.parameters, sent);
      const result = await this.#admit(tool, context.signal, () => tool.run(args, context));
      return tool.boundsOwnOutput ? result : this.#bound(result);
    } catch (error) {
      if (error instanceof InputNeeded) throw error;
      return errorResult(this.#explain(error, tool, context));
    }
  }

  #admit(tool: Tool, signal: AbortSignal, run: () => Promise<ToolResult>): Promise<ToolResult> {
    const { name, concurrency } = tool;
    if (concurrency === undefined) return run();
    const key = `${concurrency} ${name}`;
    const refusal = `${name} is busy: it runs ${concurrency} at a time and its queue is full. Try again shortly.`;
    const limiter = this.#limiters.get(key) ?? new Limiter(concurrency, this.options.limits.maxQueuedCommands, refusal);
    this.#limiters.set(key, limiter);
    return limiter.run(signal, run);
  }

  #bound(result: ToolResult): ToolResult {
    const { maxOutputBytes } = this.options.limits;
    const content = result.content.map((item) =>
      item.type === 'text' ? { ...item, text: boundText(item.text, maxOutputBytes) } : item,
    );
    return { ...result, content };
  }

  #explain(error: unknown, tool: Tool, { signal }: CallContext): string {
    if (error instanceof UserError) return error.message;
    if (signal.aborted) return 'The call was cancelled.';
    this.options.log.error({ tool: tool.name, err: error }, 'A tool failed unexpectedly');
    return `${tool.name} failed unexpectedly: ${messageOf(error)}`;
  }
}
