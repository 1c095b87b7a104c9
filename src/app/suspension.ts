// While the files on disk do not load, nobody knows what their owner wants. The edit may have added a guard or taken a
// right away, so the old config goes on only with what cannot do harm and can still be seen in the new text.
import type { Catalog } from '../catalog/catalog.ts';
import type { CallContext, Caller } from '../catalog/context.ts';
import type { Resource, ResourceSource } from '../catalog/resource.ts';
import type { Tool } from '../catalog/tool.ts';
import { DEFAULT_PROFILE } from '../config/profiles.ts';
import type { Config, ToolConfig } from '../config/types.ts';
import { isTaskUri } from '../state/task.ts';
import { UserError } from '../support/errors.ts';

export interface Suspension {
  /** What a refused caller is told. */
  readonly reason: string;
  admits(caller: Caller): boolean;
  servesTool(tool: Tool): boolean;
  readonly servesResources: boolean;
}

interface Reading {
  /** Where the first error is. */
  readonly place: string;
  /** What can be made out of the new text, if anything. */
  readonly legible: Config | undefined;
  /** Whether it shows who may call. */
  readonly showsCallers: boolean;
  readonly hasInventoryChanged: boolean;
}

/** As JSON, which leaves out where in the file each thing stands. */
const isSame = (before: unknown, now: unknown) => JSON.stringify(before) === JSON.stringify(now);

export function suspensionOf(running: Config, reading: Reading): Suspension {
  const { place, legible: next = running, showsCallers, hasInventoryChanged } = reading;
  const hasSameHosts = isSame(running.fleet, next.fleet) && !hasInventoryChanged;
  const runsAsBefore = ({ hosts, profile = DEFAULT_PROFILE }: Pick<ToolConfig, 'hosts' | 'profile'>) =>
    (!hosts || hasSameHosts) && isSame(running.profiles[profile], next.profiles[profile]);

  const written = new Set(
    [...next.tools, ...next.resources, ...(next.mcpServers ?? [])].map((entry) => JSON.stringify(entry)),
  );
  const isIntact = (entry: Pick<ToolConfig, 'hosts' | 'profile'>) =>
    written.has(JSON.stringify(entry)) && runsAsBefore(entry);
  const declared = new Map(running.tools.map((tool) => [tool.name, isIntact(tool)]));
  const changedServers = running.mcpServers?.filter((server) => !isIntact(server)) ?? [];
  const areToolsetsIntact = Object.entries(running.builtins).every(
    ([name, toolset]) => isSame(toolset, Reflect.get(next.builtins, name)) && runsAsBefore(toolset),
  );

  function servesTool({ name, annotations, confirm, comesWith }: Tool): boolean {
    // These follow and stop tasks, or lead to tools and resources that are judged in their turn.
    if (typeof comesWith === 'object') return annotations?.readOnlyHint === true;
    if (comesWith) return true;
    if (changedServers.some(({ prefix }) => name.startsWith(prefix))) return false;
    return annotations?.readOnlyHint === true && !confirm && (declared.get(name) ?? areToolsetsIntact);
  }

  return {
    reason:
      `Nothing was run: the gateway's config has an error at ${place}. Until its owner mends that, it approves nothing, ` +
      'and serves only the read-only tools that the new text still grants. Its log has the details.',
    admits: ({ via }) => via === 'local' || showsCallers,
    servesTool,
    servesResources: running.resources.every(isIntact) && changedServers.length === 0,
  };
}

/** The same lists, so that no client loses its tools, with a refusal in front of whatever is not served. */
export function suspended(catalog: Catalog, { reason, admits, servesTool, servesResources }: Suspension): Catalog {
  function refuseUnless(isServed: boolean, { caller }: CallContext): void {
    if (!isServed || !admits(caller)) throw new UserError(reason);
  }

  const guardTool = (tool: Tool): Tool => ({
    ...tool,
    async prepare(args, context) {
      refuseUnless(servesTool(tool), context);
      return tool.prepare ? tool.prepare(args, context) : args;
    },
  });
  const guardResource = (resource: Resource): Resource => ({
    ...resource,
    staticText: servesResources ? resource.staticText : undefined,
    async read(context) {
      refuseUnless(servesResources || isTaskUri(resource.uri), context);
      return resource.read(context);
    },
  });
  const guardSource = (source: ResourceSource): ResourceSource => ({
    ...source,
    async *list(context, after) {
      if (servesResources && admits(context.caller)) yield* source.list?.(context, after) ?? [];
    },
    async find(uri, context) {
      const found = await source.find(uri, context);
      return found && guardResource(found);
    },
  });
  return {
    ...catalog,
    tools: catalog.tools.map(guardTool),
    resources: catalog.resources.map(guardResource),
    sources: catalog.sources.map(guardSource),
    prompts: catalog.prompts.map((prompt) => ({
      ...prompt,
      render(args, context) {
        refuseUnless(true, context);
        return prompt.render(args, context);
      },
    })),
  };
}
