// A stdio server on the official SDK that speaks only the 2026 revision.
import { inputRequired, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };

function build() {
  const server = new McpServer({ name: 'modern', version: '1' });
  server.registerTool('greet', { annotations: { readOnlyHint: true } }, ({ mcpReq }) => {
    const name = mcpReq.inputResponses?.who?.content.name;
    if (name) return { content: [{ type: 'text', text: `Hello, ${name}` }] };
    return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: 'Who?', requestedSchema }) } });
  });
  return server;
}

serveStdio(build, { legacy: 'reject' });
