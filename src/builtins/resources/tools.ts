import type { Gateway } from '../../calls/gateway.ts';
import { binaryContent, type Content } from '../../catalog/content.ts';
import { defineTool, type Tool } from '../../catalog/tool.ts';
import { matchingResources } from './search.ts';

const MAX_MATCHES = 100;
const annotations = { readOnlyHint: true };

const line = (uri: string, description?: string) => (description ? `${uri} - ${description}` : uri);

/** Resources for clients that only call tools. */
export function resourceTools(gateway: () => Gateway): Tool[] {
  const listResources = defineTool({
    name: 'ListResources',
    description: 'List the resources (documents and live readings) that GetResource can read.',
    annotations,
    parameters: { cursor: { type: 'string', required: false, description: 'To go on from an earlier list.' } },
    async run({ cursor }, context) {
      const { resources, nextCursor } = await gateway().listResources(context, cursor);
      const templates = cursor ? [] : gateway().listResourceTemplates(context.caller);
      const lines = [
        ...resources.map(({ uri, description }) => line(uri, description)),
        ...templates.map(({ uriTemplate, description }) => `${line(uriTemplate, description)} (fill in the braces)`),
        ...(nextCursor ? [`There are more: call ListResources with cursor "${nextCursor}".`] : []),
      ];
      return lines.join('\n') || 'There are no resources.';
    },
  });

  const getResource = defineTool({
    name: 'GetResource',
    description: 'Read a resource. ListResources and SearchResources give the URIs.',
    annotations,
    parameters: { resourceURI: { type: 'string', description: 'The URI of the resource.' } },
    async run({ resourceURI }, context) {
      const { contents } = await gateway().readResource(resourceURI, context);
      const content = contents.map(
        (item): Content =>
          'text' in item
            ? { type: 'text', text: item.text }
            : binaryContent(Buffer.from(item.blob, 'base64'), item.mimeType ?? 'application/octet-stream', item.uri),
      );
      return { content };
    },
  });

  const searchResources = defineTool({
    name: 'SearchResources',
    description: 'Find resources whose URI, description or fixed content matches a regular expression.',
    annotations,
    parameters: {
      query: { type: 'string', maxLength: 1000, description: 'A regular expression. Start with (?i) to ignore case.' },
    },
    async run({ query }, context) {
      const lines: string[] = [];
      for await (const resource of matchingResources(gateway(), query, context)) {
        if (lines.length >= MAX_MATCHES) return `${lines.join('\n')}\nThere are more: narrow the query.`;
        lines.push(line(resource.uri, resource.description));
      }
      return lines.join('\n') || 'No resource matches.';
    },
  });

  return [listResources, getResource, searchResources];
}
