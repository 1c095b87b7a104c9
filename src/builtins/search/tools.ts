import type { Gateway } from '../../calls/gateway.ts';
import { defineTool, type Tool, type ToolListing } from '../../catalog/tool.ts';
import { NotFoundError, UserError } from '../../support/errors.ts';
import { shortened } from '../../support/quoting.ts';

export const SEARCH = 'linux_system_tool_search';
const CALL = 'linux_system_tool_call';
const MAX_MATCHES = 5;
const MAX_OTHER_MATCHES = 20;
const MAX_NAMES = 200;
const MAX_DESCRIPTION_LENGTH = 2000;

function describe({ name, description, inputSchema }: ToolListing): string {
  const text = shortened(description, MAX_DESCRIPTION_LENGTH, '...');
  return `${name}: ${text.trim()}\nArguments: ${JSON.stringify(inputSchema)}`;
}

function names(tools: readonly ToolListing[], most: number): string {
  const shown = tools.slice(0, most).map(({ name }) => name);
  return `${shown.join(', ')}${tools.length > most ? ` and ${tools.length - most} more` : ''}`;
}

/** The best match and as many more as fit. A result past `maxBytes` would be cut in the middle of a schema. */
function describeMatches(matches: readonly ToolListing[], maxBytes: number, inFull = MAX_MATCHES): string {
  const others = matches.slice(inFull);
  const text = [
    ...matches.slice(0, inFull).map(describe),
    ...(others.length > 0 ? [`Weaker matches: ${names(others, MAX_OTHER_MATCHES)}.`] : []),
    `Run one with ${CALL}.`,
  ].join('\n\n');
  return inFull === 1 || Buffer.byteLength(text) <= maxBytes ? text : describeMatches(matches, maxBytes, inFull - 1);
}

function searchTool(gateway: () => Gateway, maxBytes: number): Tool {
  return defineTool({
    name: SEARCH,
    description: `Find the tools for a job on this Linux machine. Call this first, then run a match with ${CALL}.`,
    annotations: { readOnlyHint: true },
    parameters: {
      query: {
        type: 'string',
        required: false,
        maxLength: 1000,
        description: 'What you need, in plain words, or a tool name. Empty lists every name.',
      },
    },
    async run({ query = '' }, { caller }) {
      const tools = gateway()
        .searchableTools(caller)
        .filter(({ name }) => name !== SEARCH && name !== CALL);
      const listing = `Search for one of these names to see its arguments: ${names(tools, MAX_NAMES)}.`;
      if (!query.trim()) return listing;
      const { rankTools } = await import('./ranking.ts');
      const matches = rankTools(tools, query);
      if (matches.length === 0) return `No tool matches. ${listing}`;
      return describeMatches(matches, maxBytes);
    },
  });
}

/** A small model skips the search, and gives the name of a program such as "cat". */
function pointToSearch(error: unknown): never {
  if (error instanceof NotFoundError) error.message += ` Find a tool with ${SEARCH}.`;
  throw error;
}

function callTool(gateway: () => Gateway): Tool {
  return defineTool({
    name: CALL,
    description:
      `Run a tool that ${SEARCH} found. ` +
      'Any tool that a result names, such as TaskStatus or ReadOutput, can be called through this one too.',
    // The inner call is the one that is bounded, approved, recorded as a change and made a task.
    changes: () => false,
    staysCall: true,
    boundsOwnOutput: true,
    parameters: {
      name: { type: 'string', description: "The tool's name." },
      // Only the inner tool knows which of these are secret.
      arguments: { type: 'object', required: false, secret: true, description: "The tool's arguments, by name." },
    },
    run({ name, arguments: args }, context) {
      if (name === CALL) throw new UserError(`${CALL} cannot call itself. Give the name of the tool to run.`);
      return gateway().callTool(name, args, context).catch(pointToSearch);
    },
  });
}

/**
 * Adds the search and call tools. When `deferred` they alone are listed. Otherwise they are hidden but still work,
 * for a client that listed them before a reload.
 */
export function withToolSearch(
  tools: readonly Tool[],
  deferred: boolean,
  gateway: () => Gateway,
  maxBytes = Infinity,
): Tool[] {
  const hide = (list: readonly Tool[]) => list.map((tool) => ({ ...tool, hidden: true }));
  const own = [searchTool(gateway, maxBytes), callTool(gateway)].map(
    (tool): Tool => ({ ...tool, comesWith: 'any role' }),
  );
  return deferred ? [...own, ...hide(tools)] : [...tools, ...hide(own)];
}
