import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { OwnFiles } from '../../src/linux/files/own/list.ts';
import { configFile } from '../helpers/files.ts';

const url = 'http://127.0.0.1:9400/mcp';
const load = (mcpServers, spec = {}) => loadConfig({ config: configFile({ mcpServers, ...spec }) }, {});

test("reads the spellings of other clients' configs", () => {
  const { config, diagnostics } = load(
    {
      plain: { command: 'npx', args: ['-y', 'some server', 8080], env: { PORT: 80, KEY: `\${KEY}` }, secrets: ['KEY'] },
      'github.com/acme/wiki': { serverUrl: url, headers: { 'X-Team': 'ops' }, alwaysAllow: [] },
      local: { type: 'local', command: ['uvx', 'thing'], environment: { A: 'b' }, allowedTools: ['get'] },
      events: { url: 'http://127.0.0.1:9400/sse' },
      off: { command: 'old', disabled: true },
    },
    { secrets: { KEY: { env: 'KEY' } } },
  );
  expect(diagnostics).toEqual([]);
  expect(config.mcpServers).toMatchObject([
    { type: 'stdio', command: ['npx', '-y', 'some server', '8080'], env: { PORT: '80' }, confirm: ['changes'] },
    { type: 'http', url, prefix: 'github-com-acme-wiki__' },
    { command: ['uvx', 'thing'], env: { A: 'b' }, tools: ['get'] },
    { type: 'sse' },
  ]);
});

test.each([
  [{ s: {} }, 'needs either "command" or "url"'],
  [{ s: { command: 'x', url } }, 'needs either "command" or "url"'],
  [{ s: { url: 'ftp://127.0.0.1' } }, 'must be an http or https URL'],
  [{ s: { url: 'http://me:pass@127.0.0.1' } }, 'send the secret in "headers"'],
  [{ s: { url, profile: 'reader' } }, 'a profile cannot confine a server that is reached by "url"'],
  [{ s: { command: 'x', profile: 'reader' } }, 'there is no profile "reader"'],
  [{ s: { command: 'x', secrets: ['KEY'] } }, 'server "s" names the secret KEY, which is not under "secrets"'],
  [{ s: { url, headers: { A: `\${env:KEY}` } } }, `write \${KEY}, and name KEY in this server's "secrets"`],
  [{ s: { command: 'x', autoApprove: ['put'] } }, '"autoApprove" has no effect here; use "confirm"'],
  [{ a_b: { url }, a__b: { url } }, 'would both name their tools a_b__'],
])('reports %j', (mcpServers, message) => {
  expect(load(mcpServers).diagnostics).toMatchObject([{ message: expect.stringContaining(message), place: {} }]);
});

test("a server's script is closed to a caller's edits", () => {
  const { config } = load({ s: { command: 'node', args: ['/srv/mcp/server.js'] } });
  expect(new OwnFiles(config).objection('/srv/mcp/server.js', 'write')).toContain('a script that the gateway');
});
