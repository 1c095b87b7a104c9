import type { ClientCapabilities, ListToolsResult } from '@modelcontextprotocol/server';
import { taskMetaOf, WAITS_FOR_RESULT_KEY } from '../../calls/tasks/text.ts';
import { errorResult, type ToolResult, textOf } from '../../catalog/content.ts';
import type { CallContext } from '../../catalog/context.ts';
import { NotFoundError, UserError } from '../../support/errors.ts';
import type { Era, EraOptions } from './options.ts';
import type { TaskProtocol } from './task-protocol.ts';
import { legacyTasks } from './tasks-legacy.ts';
import { modernTasks } from './tasks-modern.ts';

export const TASK_PROTOCOLS: Record<Era, TaskProtocol> = { legacy: legacyTasks, modern: modernTasks };

const FIRST_VERSION_WITH_TASKS = '2025-11-25';

export function listTools(
  { gateway, caller, era }: EraOptions,
  capabilities: ClientCapabilities | undefined,
  version = '',
) {
  // A client need not declare `tasks` to ask for one: that capability is about the tasks which it receives.
  const offersTasks =
    era === 'legacy' && (version >= FIRST_VERSION_WITH_TASKS || legacyTasks.isDeclaredBy(capabilities));
  const execution = offersTasks ? { taskSupport: 'optional' } : undefined;
  return gateway
    .listTools(caller)
    .map(({ async, ...tool }) => (async ? { ...tool, execution } : tool)) as ListToolsResult['tools'];
}

// Hosts show a result to the model, but often keep a protocol error from it, and with it the nearest name.
function unknownToolResult(error: unknown) {
  if (error instanceof NotFoundError) return errorResult(error.message);
  throw error;
}

/** A 2025 client asks for a task call by call. A 2026 client declares that it takes one, and the server decides. */
export async function callTool(
  { gateway, era }: EraOptions,
  capabilities: ClientCapabilities | undefined,
  params: { name: string; arguments?: unknown; task?: unknown; _meta?: Record<string, unknown> },
  context: CallContext,
): Promise<ToolResult> {
  const listing = gateway.catalog.whenListed?.();
  if (listing && !gateway.catalog.tools.some(({ name }) => name === params.name)) await listing;
  const waitsForResult = params._meta?.[WAITS_FOR_RESULT_KEY] === true;
  const call = (more?: Partial<CallContext>) =>
    gateway.callTool(params.name, params.arguments, { ...context, waitsForResult, ...more }).catch(unknownToolResult);
  const asTask = era === 'legacy' && params.task !== undefined;
  const takesTask = era === 'legacy' ? asTask : modernTasks.isDeclaredBy(capabilities);
  if (!takesTask) return call();

  const result = await call({ asTask });
  const meta = taskMetaOf(result);
  if (meta?.isHandle)
    return TASK_PROTOCOLS[era].created(await gateway.tasks.get(meta.id, context.caller), gateway.tasks);
  // That client can read only a task or a protocol error.
  if (asTask && result.isError) throw new UserError(textOf(result));
  return result;
}
