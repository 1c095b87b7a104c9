// Runs inside the container: makes the calls on stdin through nginx, and prints the results.
import { json } from 'node:stream/consumers';
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

const { transport, credentials, calls } = await json(process.stdin);
const headers = credentials ? { Authorization: `Basic ${btoa(credentials)}` } : {};
const [Transport, path] = transport === 'sse' ? [SSEClientTransport, 'sse'] : [StreamableHTTPClientTransport, 'mcp'];
const options = transport === '2026' ? { versionNegotiation: { mode: 'auto' } } : {};
const client = new Client({ name: 'deployment-test', version: '1.0.0' }, options);
await client.connect(new Transport(new URL(`https://ops.example.com/gw/${path}`), { requestInit: { headers } }));

const results = [];
for (const [name, args] of calls) {
  const { content, isError = false } = await client.callTool({ name, arguments: args ?? {} });
  results.push({ text: content.map((item) => item.text).join('\n'), isError });
}
const { tools } = await client.listTools();
const version = client.getNegotiatedProtocolVersion();
console.log(JSON.stringify({ version, results, tools: tools.map(({ name }) => name) }));
await client.close();
