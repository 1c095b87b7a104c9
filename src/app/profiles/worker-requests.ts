// What a worker does for each kind of request, once it has found the entry. It trusts nothing that the gateway has
// checked: a tool's arguments and a resource's URI go through the same checks again.
import { checkArguments, shown } from '../../catalog/arguments.ts';
import { errorResult, type ToolResult, textOf } from '../../catalog/content.ts';
import type { CallContext } from '../../catalog/context.ts';
import type { Scalar } from '../../catalog/parameter.ts';
import type { Resource } from '../../catalog/resource.ts';
import { effectsOf, type Tool, type ToolContext } from '../../catalog/tool.ts';
import type { ResourceParts } from '../../declared/confinement.ts';
import type { ResourceRequest } from '../../hosts/profile/wire.ts';
import { withSandboxNotes } from '../../output/sandbox/notes.ts';
import type { Sandbox } from '../../output/sandbox/sandbox.ts';
import { messageOf, UserError } from '../../support/errors.ts';

const PAGE_SIZE = 500;

/** An error's message, with the sandbox's part in it. */
export const explain = (error: unknown, sandbox: Sandbox): string =>
  textOf(withSandboxNotes(errorResult(messageOf(error)), { sandbox, lacks: [] }));

export async function runTool(tool: Tool, sent: unknown, context: ToolContext): Promise<ToolResult> {
  return tool.run(await checkArguments(tool.name, tool.parameters, sent), context);
}

export async function examineCall(tool: Tool, sent: unknown, context: CallContext): Promise<unknown> {
  return effectsOf(tool, await checkArguments(tool.name, tool.parameters, sent), context);
}

export async function checkValue({ parameters }: Tool, name: string, value: Scalar): Promise<Scalar> {
  const check = Object.hasOwn(parameters, name) && parameters[name]?.check;
  if (!check) throw new UserError(`has no check: there is no path argument ${shown(name)}`);
  return check(value);
}

async function listPage({ source }: ResourceParts, context: CallContext, after?: string): Promise<Resource[]> {
  const page: Resource[] = [];
  for await (const resource of source?.list?.(context, after) ?? []) {
    if (page.push(resource) === PAGE_SIZE) break;
  }
  return page;
}

export async function serveResource(
  parts: ResourceParts,
  request: ResourceRequest,
  signal: AbortSignal,
): Promise<unknown> {
  const { op, uri = '', caller } = request;
  const context = { caller, signal };
  if (op === 'list') return listPage(parts, context, request.uri);
  const resource = parts.resource?.uri === uri ? parts.resource : await parts.source?.find(uri, context);
  if (op === 'find') return resource;
  if (!resource) throw new UserError(`There is no resource ${shown(uri)} any more.`);
  return op === 'read' ? resource.read(context) : ((await resource.staticText?.()) ?? '');
}
