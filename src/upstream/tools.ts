// Each of a server's tools as an ordinary `Tool`.
import type { CallToolResult } from '@modelcontextprotocol/client';
import { errorResult, type ToolResult } from '../catalog/content.ts';
import type { Job, JobEnd } from '../catalog/job.ts';
import type { Arguments } from '../catalog/parameter.ts';
import { matcher } from '../catalog/roles.ts';
import type { Tool, ToolContext } from '../catalog/tool.ts';
import type { ServerConfig } from '../config/types.ts';
import { withSandboxNotes } from '../output/sandbox/notes.ts';
import { UserError } from '../support/errors.ts';
import { argumentCheck, parametersOf } from './arguments.ts';
import type { Sender } from './connection.ts';
import { Exchange } from './exchange.ts';
import { NotDelivered, OutcomeUnknown, Refused } from './faults.ts';
import type { ListedTool, Lists } from './lists.ts';
import { servedName } from './names.ts';
import type { ServerPlan } from './plan.ts';
import { boundedResult, servedResult } from './results.ts';
import type { Server } from './server.ts';

/** Under `confirm`, it stands for every tool that is not marked read-only. */
const CHANGES = 'changes';

const isReadOnly = ({ annotations }: ListedTool) => annotations?.readOnlyHint === true;

/** The config may name a tool as its server does, or as we do. */
function selector(entry: ServerConfig, globs: readonly string[]): (tool: ListedTool) => boolean {
  const matches = matcher(globs);
  return ({ name }) => matches(name) || matches(servedName(entry, name));
}

/** Those of `globs` that stand for no tool. The loader cannot know them. */
export const unknownNames = (entry: ServerConfig, globs: readonly string[], tools: readonly ListedTool[]): string[] =>
  globs.filter((glob) => glob !== CHANGES && !tools.some(selector(entry, [glob])));

/** A name that was mistyped, or that the server has changed, must not leave its tool unguarded. */
function approvalRule(entry: ServerConfig, tools: readonly ListedTool[]): (tool: ListedTool) => boolean {
  const { confirm } = entry;
  if (typeof confirm === 'boolean') return () => confirm;
  const guardsChanges = confirm.includes(CHANGES) || unknownNames(entry, confirm, tools).length > 0;
  const isNamed = selector(
    entry,
    confirm.filter((glob) => glob !== CHANGES),
  );
  return (tool) => isNamed(tool) || (guardsChanges && !isReadOnly(tool));
}

/** A call was checked and approved by the kept list, and the server may have been upgraded since. */
function requireUnchanged(listed: ListedTool, name: string, lists: Lists | undefined): void {
  const current = lists?.tools.find((tool) => tool.name === listed.name);
  if (current === listed) return;
  const termsOf = (tool: ListedTool) => JSON.stringify([tool.inputSchema, isReadOnly(tool)]);
  if (current && termsOf(current) === termsOf(listed)) return;
  const advice = current ? 'has changed. Call it again' : 'is gone from its server';
  throw new UserError(`Nothing was run: ${name} ${advice}.`);
}

function failedEnd(error: unknown, { name }: ServerConfig): JobEnd {
  if (error instanceof NotDelivered)
    throw new UserError(`Nothing was run, since "${name}" took no call: ${error.message}.`);
  if (error instanceof Refused) return { result: errorResult(`The MCP server "${name}" refused: ${error.message}.`) };
  if (!(error instanceof OutcomeUnknown)) throw error;
  const text =
    `The outcome is not known, since the MCP server "${name}" gave no result: ${error.message}.\n` +
    'The call was not sent again. Check whether it took effect before you repeat it.';
  return { result: errorResult(text), isUnknown: true };
}

function servedTool(server: Server, plan: ServerPlan, listed: ListedTool, needsYes: boolean, maxBytes: number): Tool {
  const { entry, place } = plan;
  const { inputSchema, outputSchema, annotations } = listed;
  const name = servedName(entry, listed.name);
  const parameters = parametersOf(listed);
  const requestOf = (args: Arguments) => () => JSON.stringify([name, args]);

  // With its definition in hand and no output schema in that, the SDK neither checks the result nor repeats the call.
  const toolDefinition = { name: listed.name, inputSchema };
  const send = (args: Arguments) => (sender: Sender) =>
    server.request(
      (client, answers, options) =>
        client.callTool({ name: listed.name, arguments: args, ...answers }, { ...options, toolDefinition }),
      sender,
      (lists) => requireUnchanged(listed, name, lists),
    );

  function endWith(answer: CallToolResult, { call }: ToolContext): JobEnd {
    const bounds = { maxBytes, hasOutputSchema: outputSchema !== undefined, keepOutput: () => call.keepOutput() };
    const whole = servedResult(answer, entry);
    const result = boundedResult(whole, bounds);
    const { sandbox } = place;
    return { result: sandbox && whole.isError ? withSandboxNotes(result, { sandbox, lacks: [] }) : result };
  }

  async function run(args: Arguments, context: ToolContext): Promise<ToolResult> {
    const resumed = server.waiting.take<CallToolResult>(requestOf(args), context);
    if (!resumed && needsYes) await context.approve();
    const exchange = resumed ?? new Exchange(entry.name, context, send(args));
    const job: Job = {
      result: server.waiting.follow(exchange, requestOf(args), context).then(
        (answer) => endWith(answer, context),
        (error) => failedEnd(error, entry),
      ),
      latest: () => exchange.status,
      stop: exchange.cancel,
      detach: async () => undefined,
    };
    return context.call.follow(job);
  }

  return {
    name,
    title: listed.title,
    description: listed.description ?? '',
    inputSchema,
    outputSchema: outputSchema && { ...outputSchema, type: 'object' },
    annotations,
    parameters,
    profile: place.profile,
    secondPerson: entry.secondPerson,
    boundsOwnOutput: true,
    // A call that comes back with an answer has been approved already. `run` asks for any other that looks like it.
    ...(needsYes && { confirm: true, confirmWhen: (args) => !server.waiting.has(requestOf(args)) }),
    checkArguments: argumentCheck(name, listed, parameters),
    preview: () => `${name} would call ${listed.name} on the MCP server "${entry.name}".`,
    run,
  };
}

export function toolsOf(server: Server, plan: ServerPlan, maxOutputBytes: number): Tool[] {
  const { entry } = plan;
  const all = [...new Map(server.lists?.tools.map((tool) => [tool.name, tool])).values()];
  const isWanted = entry.tools ? selector(entry, entry.tools) : () => true;
  const isExcluded = selector(entry, entry.excludedTools);
  const needsYes = approvalRule(entry, all);
  return all
    .filter((tool) => isWanted(tool) && !isExcluded(tool))
    .map((tool) => servedTool(server, plan, tool, needsYes(tool), maxOutputBytes));
}
