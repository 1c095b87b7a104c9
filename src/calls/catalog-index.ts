import { shown } from '../catalog/arguments.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { CallContext, Caller } from '../catalog/context.ts';
import type { Prompt } from '../catalog/prompt.ts';
import type { Resource } from '../catalog/resource.ts';
import { ResourceIndex } from '../catalog/resource-index.ts';
import { type Access, compileRoles } from '../catalog/roles.ts';
import type { Tool } from '../catalog/tool.ts';
import { NotFoundError, UserError } from '../support/errors.ts';
import { didYouMean } from '../support/nearest.ts';
import { ForbiddenError } from './audited-errors.ts';

/** Matching a URI against roles and templates takes time that grows with its length. */
const MAX_URI_LENGTH = 8192;

const byName = <T extends { name: string }>(entries: readonly T[]) =>
  new Map(entries.map((entry) => [entry.name, entry]));

function named<T extends { name: string }>(
  kind: string,
  entries: ReadonlyMap<string, T>,
  name: string,
  isAllowed: (entry: T) => boolean,
): T {
  const entry = entries.get(name);
  if (entry && isAllowed(entry)) return entry;
  const allowed = [...entries.values()].filter(isAllowed).map((other) => other.name);
  throw new (entry ? ForbiddenError : NotFoundError)(`There is no ${kind} ${shown(name)}.${didYouMean(name, allowed)}`);
}

/** The only way from a request to a catalog's entries, so that roles hold on every route. */
export class CatalogIndex {
  readonly accessOf: (caller: Caller) => Access;
  readonly #tools: ReadonlyMap<string, Tool>;
  readonly #prompts: ReadonlyMap<string, Prompt>;
  readonly #resources: ResourceIndex;

  constructor(readonly catalog: Catalog) {
    this.accessOf = compileRoles(catalog.roles, catalog.selectHosts);
    this.#tools = byName(catalog.tools);
    this.#prompts = byName(catalog.prompts);
    this.#resources = new ResourceIndex(catalog);
  }

  tools(caller: Caller): Tool[] {
    return this.catalog.tools.filter(this.accessOf(caller).tool);
  }

  tool(name: string, caller: Caller): Tool {
    return named('tool', this.#tools, name, this.accessOf(caller).tool);
  }

  prompts(caller: Caller): Prompt[] {
    const access = this.accessOf(caller);
    return this.catalog.prompts.filter(({ name }) => access.prompt(name));
  }

  prompt(name: string, caller: Caller): Prompt {
    const access = this.accessOf(caller);
    return named('prompt', this.#prompts, name, (prompt) => access.prompt(prompt.name));
  }

  templates(caller: Caller) {
    const access = this.accessOf(caller);
    return this.catalog.sources.flatMap(({ template }) =>
      template && access.resource(template.uriTemplate) ? template : [],
    );
  }

  async resource(uri: string, context: CallContext): Promise<Resource> {
    if (uri.length > MAX_URI_LENGTH)
      throw new UserError(`A URI has at most ${MAX_URI_LENGTH} characters. Send a shorter one.`);
    const isAllowed = this.accessOf(context.caller).resource;
    const found = isAllowed(uri) ? await this.#resources.find(uri, context) : undefined;
    const crossesBoundary = found?.leadsTo !== undefined && !isAllowed(found.leadsTo);
    if (found && !crossesBoundary) return found;
    const known = this.catalog.resources.map((resource) => resource.uri).filter(isAllowed);
    const hint = didYouMean(uri, known) || ' ListResources shows what there is.';
    const Refusal = isAllowed(uri) && !crossesBoundary ? NotFoundError : ForbiddenError;
    throw new Refusal(`There is no resource ${shown(uri)}.${hint}`);
  }

  /** Each resource past `cursor`, with the cursor that goes on from it. */
  async *resources(context: CallContext, cursor?: string): AsyncGenerator<{ resource: Resource; cursor: string }> {
    const access = this.accessOf(context.caller);
    for await (const entry of this.#resources.walk(context, cursor)) {
      const { uri, leadsTo } = entry.resource;
      if (access.resource(uri) && (!leadsTo || access.resource(leadsTo))) yield entry;
    }
  }

  /** For watching on behalf of all subscribers, whose own access is checked when they are told. */
  findForAnyone(uri: string, context: CallContext): Promise<Resource | undefined> {
    return this.#resources.find(uri, context);
  }
}
