import { type Audit, recordable } from '../audit/audit.ts';
import type { AuditEvent } from '../audit/event.ts';
import { checkArguments, maskSecrets } from '../catalog/arguments.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { completeParameter } from '../catalog/completion.ts';
import { errorResult, type ResourceContents, type ToolResult } from '../catalog/content.ts';
import type { CallContext, Caller } from '../catalog/context.ts';
import { type PromptListing, type PromptMessage, promptListingOf } from '../catalog/prompt.ts';
import type { Resource, ResourceListing, TemplateListing } from '../catalog/resource.ts';
import type { Access } from '../catalog/roles.ts';
import { listingOf, type Tool, type ToolListing } from '../catalog/tool.ts';
import { effectLines, visible } from './approvals/wording.ts';
import { endingOf, RateLimitedError } from './audited-errors.ts';
import { CatalogIndex } from './catalog-index.ts';
import { maskedContents } from './masked.ts';
import { Pipeline, type PipelineOptions } from './pipeline.ts';
import { ResourcePoller } from './resource-poller.ts';
import { type Shared, sharedWithNobody } from './shared.ts';
import type { TaskRegistry } from './tasks/registry.ts';
import { TaskRequests } from './tasks/requests.ts';

type CompletionTarget = { type: 'ref/prompt'; name: string } | { type: 'ref/resource'; uri: string };

interface GatewayOptions extends PipelineOptions {
  readonly limits: PipelineOptions['limits'] & { readonly pageSize: number; readonly callsPerMinute: number };
  /** Absent for a gateway that is alone. */
  readonly shared?: Shared;
  /** Stands for the first catalog. Gateways that serve as one have the same number for the same catalog. */
  readonly revision?: number;
}

const DEFAULT_POLL_SECONDS = 10;

/** Whether a tool made the request, as GetResource does, in a call that has been counted already. */
const isFromTool = (context: CallContext) => 'call' in context;

/** What every transport and the command line call. Expected failures throw UserError or NotFoundError. */
export class Gateway {
  readonly shared: Shared;
  readonly taskRequests: TaskRequests;
  #index: CatalogIndex;
  /** Changes with the catalog, so that an answer given for one does not hold for the next. */
  #revision: number;
  readonly #pipeline: Pipeline;
  readonly #poller = new ResourcePoller();
  readonly #replaceListeners = new Set<() => void>();

  constructor(
    catalog: Catalog,
    private readonly options: GatewayOptions,
  ) {
    this.#index = new CatalogIndex(catalog);
    this.#pipeline = new Pipeline(options);
    const { tasks, audit, limits } = options;
    this.#revision = options.revision ?? 0;
    this.shared = options.shared ?? sharedWithNobody(limits.callsPerMinute);
    this.taskRequests = new TaskRequests(tasks, audit, limits.callsPerMinute, this.shared);
  }

  get catalog(): Catalog {
    return this.#index.catalog;
  }

  get name(): string {
    return this.#index.catalog.name;
  }

  get instructions(): string | undefined {
    return this.#index.catalog.instructions;
  }

  get tasks(): TaskRegistry {
    return this.options.tasks;
  }

  get audit(): Audit {
    return this.options.audit;
  }

  listTools(caller: Caller): ToolListing[] {
    return this.#index
      .tools(caller)
      .filter(({ hidden }) => !hidden)
      .map(listingOf);
  }

  /** The hidden tools too. */
  searchableTools(caller: Caller): ToolListing[] {
    return this.#index.tools(caller).map(listingOf);
  }

  /** Every failure but an unknown name (NotFoundError) and InputNeeded is an `isError` result. */
  async callTool(name: string, args: unknown, context: CallContext): Promise<ToolResult> {
    const { caller, signal } = context;
    let tool: Tool;
    try {
      await this.#count(context);
      tool = this.#index.tool(name, caller);
    } catch (error) {
      this.audit.record({
        caller,
        kind: 'tool',
        name,
        arguments: recordable(args),
        ...endingOf(error, signal),
        durationMs: 0,
      });
      if (error instanceof RateLimitedError) return errorResult(error.message);
      throw error;
    }
    return this.#pipeline.call(tool, this.#revision, args, context);
  }

  async previewTool(name: string, sent: unknown, caller: Caller): Promise<string> {
    const context = { caller, signal: new AbortController().signal };
    const { tool, args } = await this.#pipeline.check(this.#index.tool(name, caller), sent, context);
    const command =
      tool.preview?.(args) ??
      `${name} is built in. It would run with ${JSON.stringify(maskSecrets(args, tool.parameters))}.`;
    const effects = tool.showsEffects ? await tool.beforeApproval?.(args, context) : undefined;
    return [command, ...effectLines(effects ?? {}).map(visible)].join('\n');
  }

  async listResources(
    context: CallContext,
    cursor?: string,
  ): Promise<{ resources: ResourceListing[]; nextCursor?: string }> {
    const resources: ResourceListing[] = [];
    let nextCursor: string | undefined;
    for await (const entry of this.#index.resources(context, cursor)) {
      if (resources.length === this.options.limits.pageSize) return { resources, nextCursor };
      const { uri, name, description, mimeType } = entry.resource;
      resources.push({ uri, name, description, mimeType });
      nextCursor = entry.cursor;
    }
    return { resources };
  }

  async *eachResource(context: CallContext): AsyncGenerator<Resource> {
    for await (const { resource } of this.#index.resources(context)) yield resource;
  }

  listResourceTemplates(caller: Caller): TemplateListing[] {
    return this.#index.templates(caller).map(({ parameters: _, ...listing }) => listing);
  }

  accessOf(caller: Caller): Access {
    return this.#index.accessOf(caller);
  }

  mayRead(caller: Caller, uri: string): boolean {
    return this.#index.accessOf(caller).resource(uri);
  }

  readResource(uri: string, context: CallContext): Promise<{ contents: ResourceContents[]; freshSeconds?: number }> {
    return this.#recorded({ kind: 'resource', name: uri }, context, async () => {
      const resource = await this.#index.resource(uri, context);
      return { contents: [maskedContents(await resource.read(context))], freshSeconds: resource.intervalSeconds };
    });
  }

  /** Calls `onChange` when the resource changes, until the returned function is called. */
  watchResource(uri: string, caller: Caller, onChange: () => void, isListening = () => true): Promise<() => void> {
    const context = { caller, signal: new AbortController().signal };
    // A reload may take the resource from this caller meanwhile.
    const tell = () => this.mayRead(caller, uri) && onChange();
    const subscriber = { caller: caller.name, isListening, onChange: tell };
    const read = async (signal: AbortSignal) =>
      (await this.#index.findForAnyone(uri, { caller, signal }))?.read({ caller, signal });
    return this.#recorded({ kind: 'subscription', name: uri }, context, async () => {
      const resource = await this.#index.resource(uri, context);
      return (
        resource.watch?.(tell) ??
        this.#poller.watch(uri, resource.intervalSeconds || DEFAULT_POLL_SECONDS, read, subscriber)
      );
    });
  }

  listPrompts(caller: Caller): PromptListing[] {
    return this.#index.prompts(caller).map(promptListingOf);
  }

  getPrompt(
    name: string,
    sent: unknown,
    context: CallContext,
  ): Promise<{ description?: string; messages: PromptMessage[] }> {
    const known = this.#index.prompts(context.caller).find((prompt) => prompt.name === name);
    return this.#recorded(
      { kind: 'prompt', name, arguments: recordable(sent, known?.parameters) },
      context,
      async () => {
        const prompt = this.#index.prompt(name, context.caller);
        const args = await checkArguments(name, prompt.parameters, sent, this.options.ignoreArguments);
        return { description: prompt.description, messages: await prompt.render(args, context) };
      },
    );
  }

  async complete(
    target: CompletionTarget,
    argument: { name: string; value: string },
    context: CallContext,
  ): Promise<{ values: string[]; hasMore: boolean }> {
    const { caller, signal } = context;
    try {
      await this.#count(context);
      const owner =
        target.type === 'ref/prompt'
          ? this.#index.prompt(target.name, caller)
          : this.#index.templates(caller).find(({ uriTemplate }) => uriTemplate === target.uri);
      return await completeParameter(owner?.parameters[argument.name], argument.value);
    } catch (error) {
      // Only failures, since a client asks at each keystroke.
      const name = target.type === 'ref/prompt' ? target.name : target.uri;
      this.audit.record({ caller, kind: 'completion', name, ...endingOf(error, signal) });
      throw error;
    }
  }

  /** Swaps the whole catalog. Calls under way finish with the old one. */
  replace(catalog: Catalog, revision = this.#revision + 1): void {
    this.#index = new CatalogIndex(catalog);
    this.#revision = revision;
    for (const listener of this.#replaceListeners) listener();
  }

  /** Cancels the calls of these callers that wait for approval, as when their access has been revoked. */
  withdrawWaiting(isWithdrawn: (caller: Caller) => boolean): void {
    this.#pipeline.waiting.withdraw(isWithdrawn);
  }

  onReplace(listener: () => void): () => void {
    this.#replaceListeners.add(listener);
    return () => this.#replaceListeners.delete(listener);
  }

  async #count(context: CallContext): Promise<void> {
    const { name, via } = context.caller;
    const seconds = via === 'local' || isFromTool(context) ? 0 : await this.shared.allowances.take(`calls ${name}`);
    if (seconds === 0) return;
    throw new RateLimitedError(
      `Too many calls: the limit is ${this.options.limits.callsPerMinute} a minute (limits.callsPerMinute). Nothing was run. Try again in ${seconds} s.`,
    );
  }

  async #recorded<T>(
    event: Pick<AuditEvent, 'kind' | 'name' | 'arguments'>,
    context: CallContext,
    work: () => Promise<T>,
  ): Promise<T> {
    const started = performance.now();
    const record = (ending: Pick<AuditEvent, 'outcome'>) =>
      this.audit.record({ caller: context.caller, ...event, ...ending, durationMs: performance.now() - started });
    try {
      await this.#count(context);
      const result = await work();
      if (!isFromTool(context)) record({ outcome: 'ok' });
      return result;
    } catch (error) {
      record(endingOf(error, context.signal));
      throw error;
    }
  }
}
