// A server's resources and prompts, as ordinary ones.
import type { ReadResourceResult } from '@modelcontextprotocol/client';
import type { ResourceContents } from '../catalog/content.ts';
import type { CallContext } from '../catalog/context.ts';
import type { Prompt } from '../catalog/prompt.ts';
import type { Resource, ResourceListing, ResourceSource } from '../catalog/resource.ts';
import type { ServerConfig } from '../config/types.ts';
import { UserError } from '../support/errors.ts';
import type { Send } from './connection.ts';
import { Exchange } from './exchange.ts';
import { OutcomeUnknown, Refused } from './faults.ts';
import { servedName, uriPrefixOf } from './names.ts';
import { maskerOf, servedContent } from './results.ts';
import type { Server } from './server.ts';

async function fetchFrom<Result>(server: Server, subject: unknown, context: CallContext, send: Send<Result>) {
  const { name } = server.plan.entry;
  const request = () => JSON.stringify(subject);
  const exchange =
    server.waiting.take<Result>(request, context) ??
    new Exchange(name, context, (sender) => server.request(send, sender));
  try {
    return await server.waiting.follow(exchange, request, context);
  } catch (error) {
    const isServersFault = error instanceof Refused || error instanceof OutcomeUnknown;
    throw isServersFault ? new UserError(`The MCP server "${name}" could not give it: ${error.message}.`) : error;
  }
}

/** A resource here has one content. Several texts are joined. */
function asOneContent({ contents }: ReadResourceResult, uri: string, entry: ServerConfig): ResourceContents {
  const [first, second] = contents;
  const { mimeType } = first ?? {};
  if (first && !second && 'blob' in first) return { uri, mimeType, blob: first.blob };
  const texts = contents.flatMap((part) => ('text' in part ? part.text : []));
  if (texts.length === contents.length) return { uri, mimeType, text: maskerOf(entry)(texts.join('\n')) };
  const parts = contents.map((part) => uriPrefixOf(entry) + part.uri);
  throw new UserError(`It has several parts, not all of them text. Read each by itself: ${parts.join(', ')}`);
}

export function sourcesOf(server: Server, entry: ServerConfig): ResourceSource[] {
  const { resources, templates = [] } = server.lists ?? {};
  if (!resources) return [];
  const prefix = uriPrefixOf(entry);

  function served({ uri, name, description, mimeType }: ResourceListing): Resource {
    const read: Send<ReadResourceResult> = (client, answers, options) =>
      client.request({ method: 'resources/read', params: { uri, ...answers } }, options);
    return {
      ...{ uri: prefix + uri, name, description, mimeType },
      read: async (context) => asOneContent(await fetchFrom(server, uri, context, read), prefix + uri, entry),
    };
  }

  const listed: ResourceSource = {
    list: (_, after) => resources.slice(resources.findLastIndex(({ uri }) => prefix + uri === after) + 1).map(served),
    // Only the server knows all of its URIs: a template's, or one that a tool has just linked to.
    async find(servedUri) {
      if (!servedUri.startsWith(prefix)) return undefined;
      const uri = servedUri.slice(prefix.length);
      return served(resources.find((resource) => resource.uri === uri) ?? { uri, name: uri });
    },
  };
  const ofTemplates = templates.map(
    ({ uriTemplate, name, description, mimeType }): ResourceSource => ({
      template: { uriTemplate: prefix + uriTemplate, name, description, mimeType, parameters: {} },
      find: async () => undefined,
    }),
  );
  return [listed, ...ofTemplates];
}

export function promptsOf(server: Server, entry: ServerConfig): Prompt[] {
  return (server.lists?.prompts ?? []).map(({ name, title, description, arguments: listed = [] }) => ({
    name: servedName(entry, name),
    title,
    description,
    parameters: Object.fromEntries(
      listed.map(({ name, description, required = false }) => [name, { type: 'string', description, required }]),
    ),
    async render(args, context) {
      const params = { name, arguments: { ...args } as Record<string, string> };
      const { messages } = await fetchFrom(server, params, context, (client, answers, options) =>
        client.getPrompt({ ...params, ...answers }, options),
      );
      return messages.map(({ role, content }) => ({ role, content: servedContent(content, entry) }));
    },
  }));
}
