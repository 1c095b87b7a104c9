// The server that one would write in ten minutes on the current SDK: plain.js stdio, or plain.js http PORT.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const run = promisify(execFile);

function createServer() {
  const server = new McpServer({ name: 'plain', version: '1.0.0' });
  const tool = { description: 'Run a command.', inputSchema: z.object({ command: z.string() }) };
  server.registerTool('run_command', tool, async ({ command }) => {
    const { stdout } = await run('bash', ['--norc', '-c', command], { timeout: 30_000 });
    return { content: [{ type: 'text', text: stdout }] };
  });
  return server;
}

if (process.argv[2] === 'stdio') {
  (await import('@modelcontextprotocol/server/stdio')).serveStdio(createServer);
} else {
  const { NodeStreamableHTTPServerTransport } = await import('@modelcontextprotocol/node');
  const sessions = new Map();
  async function openSession() {
    // Plain JSON answers are the SDK's faster mode.
    const transport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse: true,
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    await createServer().connect(transport);
    return transport;
  }
  (await import('node:http'))
    .createServer(async (req, res) => {
      const transport = sessions.get(req.headers['mcp-session-id']) ?? (await openSession());
      await transport.handleRequest(req, res);
    })
    .listen(Number(process.argv[3]), '127.0.0.1');
}
