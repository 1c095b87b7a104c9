import { NotFoundError } from '../support/errors.ts';
import { didYouMean } from '../support/nearest.ts';
import { checkArguments, maskSecrets, shown } from './arguments.ts';
import type { Catalog } from './catalog.ts';
import { completeParameter } from './completion.ts';
import type { ResourceContents, ToolResult } from './content.ts';
import type { CallContext, Caller } from './context.ts';
import { describeParameter } from './input-schema.ts';
import { isRequired } from './parameter.ts';
import { Pipeline, type PipelineOptions } from './pipeline.ts';
import type { PromptListing, PromptMessage } from './prompt.ts';
import type { Resource, ResourceListing, TemplateListing } from './resource.ts';
import { ResourceIndex } from './resource-index.ts';
import { ResourcePoller } from './resource-poller.ts';
import type { Tasks } from './task.ts';
import { listingOf, type ToolListing } from './tool.ts';

export type CompletionTarget = { type: 'ref/prompt'; name: string } | { type: 'ref/resource'; uri: string };

export interface GatewayOptions extends PipelineOptions {
  readonly limits: PipelineOptions['limits'] & { readonly pageSize: number };
}

const DEFAULT_POLL_SECONDS = 10;

const byName = <T extends { name: string }>(entries: readonly T[]) =>
  new Map(entries.map((entry) => [entry.name, entry]));

const indexed = (catalog: Catalog) => ({
  catalog,
  tools: byName(catalog.tools),
  prompts: byName(catalog.prompts),
  resources: new ResourceIndex(catalog),
});

function named<T>(kind: string, entries: ReadonlyMap<string, T>, name: string): T {
  const entry = entries.get(name);
  if (entry) return entry;
  throw new NotFoundError(`There is no ${kind} ${shown(name)}.${didYouMean(name, entries.keys())}`);
}

/** What every transport and the command line call. Expected failures throw UserError or NotFoundError. */
export class Gateway {
  #current: ReturnType<typeof indexed>;
  readonly #pipeline: Pipeline;
  readonly #poller = new ResourcePoller();
  readonly #replaceListeners = new Set<() => void>();

  constructor(
    catalog: Catalog,
    private readonly options: GatewayOptions,
  ) {
    this.#current = indexed(catalog);
    this.#pipeline = new Pipeline(options);
  }

  get name(): string {
    return this.#current.catalog.name;
  }

  get instructions(): string | undefined {
    return this.#current.catalog.instructions;
  }

  get tasks(): Tasks {
    return this.options.tasks;
  }

  listTools(_caller: Caller): ToolListing[] {
    return this.#current.catalog.tools.filter(({ hidden }) => !hidden).map(listingOf);
  }

  /** The hidden tools too. */
  searchableTools(_caller: Caller): ToolListing[] {
    return this.#current.catalog.tools.map(listingOf);
  }

  /** Every failure but an unknown name (NotFoundError) and InputNeeded is an `isError` result. */
  async callTool(name: string, args: unknown, context: CallContext): Promise<ToolResult> {
    return this.#pipeline.call(named('tool', this.#current.tools, name), args, context);
  }

  async previewTool(name: string, sent: unknown, _caller: Caller): Promise<string> {
    const tool = named('tool', this.#current.tools, name);
    const args = await checkArguments(name, tool.parameters, sent);
    return (
      tool.preview?.(args) ??
      `${name} is built in. It would run with ${JSON.stringify(maskSecrets(args, tool.parameters))}.`
    );
  }

  async listResources(
    context: CallContext,
    cursor?: string,
  ): Promise<{ resources: ResourceListing[]; nextCursor?: string }> {
    const resources: ResourceListing[] = [];
    let nextCursor: string | undefined;
    for await (const entry of this.#current.resources.walk(context, cursor)) {
      if (resources.length === this.options.limits.pageSize) return { resources, nextCursor };
      const { uri, name, description, mimeType } = entry.resource;
      resources.push({ uri, name, description, mimeType });
      nextCursor = entry.cursor;
    }
    return { resources };
  }

  async *eachResource(context: CallContext): AsyncGenerator<Resource> {
    for await (const { resource } of this.#current.resources.walk(context)) yield resource;
  }

  listResourceTemplates(_caller: Caller): TemplateListing[] {
    return this.#templates().map(({ parameters: _, ...listing }) => listing);
  }

  async readResource(
    uri: string,
    context: CallContext,
  ): Promise<{ contents: ResourceContents[]; freshSeconds?: number }> {
    const resource = await this.#current.resources.find(uri, context);
    return { contents: [await resource.read(context)], freshSeconds: resource.intervalSeconds };
  }

  /** Calls `onChange` when the resource changes, until the returned function is called. */
  async watchResource(uri: string, caller: Caller, onChange: () => void): Promise<() => void> {
    const resource = await this.#current.resources.find(uri, { caller, signal: new AbortController().signal });
    if (resource.watch) return resource.watch(onChange);
    const read = (signal: AbortSignal) => this.readResource(uri, { caller, signal });
    return this.#poller.watch(uri, resource.intervalSeconds || DEFAULT_POLL_SECONDS, read, onChange);
  }

  listPrompts(_caller: Caller): PromptListing[] {
    return this.#current.catalog.prompts.map(({ name, title, description, parameters }) => ({
      name,
      title,
      description,
      arguments: Object.entries(parameters).map(([argument, parameter]) => ({
        name: argument,
        description: describeParameter(parameter),
        required: isRequired(parameter),
      })),
    }));
  }

  async getPrompt(
    name: string,
    sent: unknown,
    context: CallContext,
  ): Promise<{ description?: string; messages: PromptMessage[] }> {
    const prompt = named('prompt', this.#current.prompts, name);
    const args = await checkArguments(name, prompt.parameters, sent);
    return { description: prompt.description, messages: await prompt.render(args, context) };
  }

  async complete(
    target: CompletionTarget,
    argument: { name: string; value: string },
    _context: CallContext,
  ): Promise<{ values: string[]; hasMore: boolean }> {
    const owner =
      target.type === 'ref/prompt'
        ? named('prompt', this.#current.prompts, target.name)
        : this.#templates().find(({ uriTemplate }) => uriTemplate === target.uri);
    return completeParameter(owner?.parameters[argument.name], argument.value);
  }

  /** Swaps the whole catalog. Calls under way finish with the old one. */
  replace(catalog: Catalog): void {
    this.#current = indexed(catalog);
    for (const listener of this.#replaceListeners) listener();
  }

  onReplace(listener: () => void): () => void {
    this.#replaceListeners.add(listener);
    return () => this.#replaceListeners.delete(listener);
  }

  #templates() {
    return this.#current.catalog.sources.flatMap(({ template }) => template ?? []);
  }
}
