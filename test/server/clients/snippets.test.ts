import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../helpers/server.ts';
import { textCalls } from '../../helpers/tasks.ts';
import { DOCUMENTED_ORIGIN, desktopUser, GREET, serveWithToken, shippedText } from './rig.ts';

/** Where each client keeps its servers, which `type` it wants, and how it spells a secret. */
const CLIENTS = {
  'Claude Desktop': { key: 'mcpServers' },
  'Claude Code': { key: 'mcpServers', httpType: 'http', secret: () => /\$\{SYSGATE_TOKEN\}/ },
  Cursor: { key: 'mcpServers', secret: () => /\$\{env:SYSGATE_TOKEN\}/ },
  'VS Code': {
    key: 'servers',
    stdioType: 'stdio',
    httpType: 'http',
    secret: ({ inputs }) => `\${input:${inputs[0].id}}`,
  },
  Zed: { key: 'context_servers', secret: () => 'TOKEN' },
};

const page = shippedText('docs/clients.md');
const blocks = [...page.matchAll(/^(.*):\n\n```json\n([^`]*)```/gm)];
const snippets = blocks.flatMap(([, label, json]) =>
  Object.entries(CLIENTS)
    .filter(([name]) => label.includes(name))
    .map(([name, format]) => ({ name, format, json, settings: JSON.parse(json) })),
);
const stdio = snippets.filter(({ json }) => json.includes('"command"'));
const http = snippets.filter(({ json }) => json.includes('"url"'));

test('every snippet is tried', () => {
  expect(new Set(snippets.map(({ json }) => json)).size).toBe(page.match(/```json/g).length);
  expect(stdio.map(({ name }) => name)).toEqual(Object.keys(CLIENTS));
  expect(http.map(({ name }) => name)).toEqual(['Claude Code', 'Cursor', 'VS Code', 'Zed']);
});

test('the stdio snippets all have one command, which starts the desktop config', async () => {
  const entries = stdio.map(({ format, settings }) => settings[format.key].sysgate);
  const [{ command, args }] = entries;
  expect(entries).toEqual(stdio.map(({ format }) => ({ type: format.stdioType, command, args })));
  const client = new Client({ name: 'snippet', version: '1.0.0' });
  const env = desktopUser();
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, env, stderr: 'ignore' }));
  expect(await textCalls(client)('linux_system_tool_search', { query: '' })).toContain('TaskStatus');
  expect(client.getServerVersion().name).toBe('sysgate-desktop');
});

test.each(http)('the HTTP snippet for $name calls a tool with its token', async ({ format, settings }) => {
  const { type, url, headers } = settings[format.key].sysgate;
  expect(type).toBe(format.httpType);
  expect(new URL(url).origin).toBe(DOCUMENTED_ORIGIN);
  const { origin, token } = await serveWithToken({ tools: [GREET] });
  const target = url.replace(DOCUMENTED_ORIGIN, origin);
  await expect(connect('old-http', target, { headers })).rejects.toMatchObject({ code: 401 });

  const filled = JSON.parse(JSON.stringify(headers).replace(format.secret(settings), token));
  const client = await connect('old-http', target, { headers: filled });
  expect(await textCalls(client)('Greet', { who: 'Ada' })).toBe('Hello, Ada');
});
