// A stand-in for mcphost: the same config files and the same habits, with the test in place of the model.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { projectRoot } from '../../helpers/files.ts';

const FOLDER = join(projectRoot, 'examples/mcphost');

/** Variables are replaced in the file's text, before it is parsed. */
export function readSettings(name, env) {
  const text = readFileSync(join(FOLDER, name), 'utf8');
  return parse(
    text.replace(/\$\{env:\/\/(\w+)(?::-([^}]*))?\}/g, (_, variable, fallback) => {
      const value = env[variable] || fallback;
      if (value === undefined) throw new Error(`${variable} is not set.`);
      return value;
    }),
  );
}

function transportTo(server, env) {
  if (server.type === 'local') {
    const [command, ...args] = server.command;
    // Nothing ever reads this pipe.
    return new StdioClientTransport({ command, args, env, cwd: FOLDER, stderr: 'pipe' });
  }
  if (server.type !== 'remote') throw new Error(`Unknown server type "${server.type}".`);
  const headers = Object.fromEntries(server.headers.map((header) => /^([^:]+):\s*(.*)$/.exec(header).slice(1)));
  return new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } });
}

function schemaForModel({ properties, required = [] }) {
  const kept = ({ type, description, enum: choices, items }) => ({ type, description, enum: choices, items });
  const entries = Object.entries(properties).map(([name, property]) => [name, kept(property)]);
  return { type: 'object', properties: Object.fromEntries(entries), required };
}

/** Go escapes these three. */
const goJson = (value) => JSON.stringify(value).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);

export async function startMcphost(name, env) {
  const settings = readSettings(name, env);
  const [[serverName, server]] = Object.entries(settings.mcpServers);
  let client;
  let transport;
  async function connect() {
    client = new Client({ name: 'mcphost', version: '1.0.0' });
    transport = transportTo(server, env);
    await client.connect(transport);
  }
  onTestFinished(() => client.close());
  await connect();

  const listed = (await client.listTools()).tools;
  const tools = new Map(listed.map((tool) => [`${serverName}__${tool.name}`, tool]));

  return {
    systemPrompt: readFileSync(join(FOLDER, settings['system-prompt']), 'utf8'),
    schemas: Object.fromEntries([...tools].map(([name, tool]) => [name, schemaForModel(tool.inputSchema)])),
    /** As Ollama is sent it. */
    toolList: JSON.stringify(
      [...tools].map(([name, { description, inputSchema }]) => ({
        type: 'function',
        function: { name, description, parameters: schemaForModel(inputSchema) },
      })),
    ),
    serverPid: () => transport.pid,
    /** What five idle minutes do: a stdio server is stopped, and started again. */
    async reconnect() {
      await client.close();
      await connect();
    },
    /** Over HTTP. The request that ends the session has none of the configured headers. */
    async exit() {
      const headers = { 'mcp-session-id': transport.sessionId };
      await client.close();
      return fetch(server.url, { method: 'DELETE', headers });
    },
    async call(name, args = {}) {
      if (!tools.has(name)) throw new Error(`The model has no tool "${name}".`);
      // A health check. The answer is not used.
      await client.listTools();
      const seen = goJson(await client.callTool({ name: tools.get(name).name, arguments: args }));
      // The model is shown `seen`. The rest is what the prompt tells it to read there.
      const { content, isError = false } = JSON.parse(seen);
      return { seen, isError, text: content.map(({ text }) => text).join('\n') };
    },
  };
}
