// A bad server harms only itself.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPage } from '../../src/audit/history-calls.ts';
import { runCli } from '../helpers/cli.ts';
import { configFile, tempFolder } from '../helpers/files.ts';
import { caller, openGateway } from '../helpers/gateway.ts';
import { isRunning } from '../helpers/processes.ts';
import { connect, startServer } from '../helpers/server.ts';
import { gatewayFor, scripted, textOf } from './servers.ts';

const faulty = (FAULT) => scripted({ env: { FAULT } });
const inputSchema = { type: 'object' };

async function reload({ live, config, logs }, spec) {
  const verdicts = () => logs.filter(({ message }) => /^(Not reloaded|Reloaded)/.test(message)).length;
  const before = verdicts();
  writeFileSync(config.file, JSON.stringify({ spec }));
  live.requestReload();
  await expect.poll(verdicts).toBeGreaterThan(before);
}

test('a missing, crashing, silent or flooding server holds up neither the start nor another server', async () => {
  const mcpServers = {
    good: faulty('junk').entry,
    missing: { command: 'no-such-program' },
    crash: faulty('crash').entry,
    silent: faulty('silence').entry,
    flood: faulty('flood').entry,
  };
  const { gateway, call, servers } = await openGateway(configFile({ mcpServers }));
  await expect.poll(() => gateway.listTools(caller).map(({ name }) => name)).toContain('good__junk');
  expect((await call('good__junk')).text).toBe('fine');
  const failed = (words) => ({ lastError: { message: expect.stringMatching(words) } });
  await expect
    .poll(() => servers.statuses)
    .toMatchObject([
      { state: 'running' },
      failed(/code 127.*no-such-program: not found/),
      failed(/code 3, after it wrote: out of cheese/),
      { state: 'starting' },
      failed(/over 1000 lines a second/),
    ]);
});

test.each([
  ['crash', /code 3, after it wrote: out of cheese/],
  ['hang', /silent for 1 s/],
  ['huge', /more than 32(\.0)? MiB/],
])('a call that meets "%s" is not known, is not sent again, and the next gets a new server', async (tool, cause) => {
  const server = scripted(tool === 'hang' ? { timeoutSeconds: 1 } : {});
  const { call, servers, audit } = await gatewayFor({ s: server.entry });
  const { text, isError } = await call(`s__${tool}`);
  expect([isError, text]).toEqual([true, expect.stringMatching(/^The outcome is not known/)]);
  expect(text).toMatch(cause);
  expect((await readPage(audit.history, { outcome: 'unknown' }, 9)).calls).toMatchObject([{ name: `s__${tool}` }]);
  expect(servers.statuses).toMatchObject([{ state: 'failed', lastError: { message: expect.stringMatching(cause) } }]);
  expect((await call('s__echo', { a: 1 })).text).toBe('{"a":1}');
  expect(server.received('tools/call').map(({ name }) => name)).toEqual([tool, 'echo']);
  await expect.poll(() => server.pids().map(isRunning)).toEqual([false, true]);
});

test('the next gateway lists from what it kept, starts the server on demand, and runs no tool that has changed', async () => {
  const server = scripted({}, [{ name: 'look', inputSchema, annotations: { readOnlyHint: true } }]);
  const file = configFile({
    mcpServers: { s: server.entry },
    stateDir: join(tempFolder(), 'state'),
    approvals: { via: ['client'] },
  });
  const first = await openGateway(file);
  await first.servers.listing;
  await first.close();
  server.setTools([{ name: 'look', inputSchema }]);

  const { gateway, call, servers } = await openGateway(file);
  const names = () => gateway.listTools(caller).map(({ name }) => name);
  expect([names().includes('s__look'), servers.statuses[0].state]).toEqual([true, 'idle']);
  expect((await call('s__look')).text).toBe('Nothing was run: s__look has changed. Call it again.');
  expect((await call('s__look')).text).toContain("needs a person's approval");
  expect(server.received('tools/call')).toEqual([]);

  server.setTools([{ name: 'new', inputSchema }]);
  await call('s__announce');
  await expect.poll(names).toContain('s__new');
});

test('a reload ends the server that it removes, with its children, and leaves the others running', async () => {
  const [kept, removed] = [scripted(), scripted()];
  const opened = await gatewayFor({ kept: kept.entry, removed: removed.entry });
  const child = Number((await opened.call('removed__dig_in')).text);
  await reload(opened, { mcpServers: { kept: { ...kept.entry, excludedTools: ['env'] } } });
  await expect.poll(() => [child, ...removed.pids()].map(isRunning)).toEqual([false, false]);
  expect([(await opened.call('kept__echo')).text, kept.pids().length]).toEqual(['{}', 1]);
  await expect(opened.call('kept__env')).rejects.toThrow('There is no tool');
});

test('while the config does not load, only the read-only tools of unchanged servers run', async () => {
  const [same, edited] = [scripted({ confirm: false }, [{ name: 'put', inputSchema }]), scripted()];
  const opened = await gatewayFor({ same: same.entry, edited: edited.entry });
  await reload(opened, { mcpServers: { same: same.entry, edited: { ...edited.entry, confrim: true } } });
  expect((await opened.call('same__echo')).text).toBe('{}');
  for (const name of ['same__put', 'edited__echo']) {
    expect((await opened.call(name)).text).toMatch(/^Nothing was run: the gateway's config has an error/);
  }
});

test("a client's first list has the server's tools, the console has each state, and no process outlives a killed gateway", async () => {
  const server = scripted();
  const gateway = await startServer(
    configFile({ mcpServers: { s: server.entry, gone: faulty('crash').entry }, console: true }),
  );
  const client = await connect('http-2025', gateway);
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('s__dig_in');
  const page = await (await fetch(new URL('/console/tools', gateway.url))).text();
  expect(page).toMatch(/>running<.*Last error, .*out of cheese.*>failed</s);
  const child = Number(textOf(await client.callTool({ name: 's__dig_in' })));
  expect(readFileSync(`/proc/${child}/stat`, 'utf8')).toMatch(/\((sh|sleep)\)/);
  await gateway.stop('SIGKILL');
  await expect.poll(() => [child, ...server.pids()].map(isRunning)).toEqual([false, false]);
});

test("servers and doctor give each one's state and last error", async () => {
  const good = scripted({ tools: ['crash', 'put', 'gte'] }, [{ name: 'put', inputSchema }]);
  const mcpServers = { good: good.entry, missing: { command: 'no-such-program' } };
  const config = ['--config', configFile({ mcpServers, stateDir: join(tempFolder(), 'state') })];
  expect((await runCli(['tool', 'good__crash', ...config])).code).toBe(1);
  const { code, stdout } = await runCli(['servers', ...config]);
  expect(code).toBe(1);
  expect(stdout.replace(/\d{4}-\S+Z/g, 'TIME')).toMatch(
    [
      'good  ok  stdio, 2 tools',
      '  Last error, at TIME: it exited with code 3, after it wrote: out of cheese',
      '  The config names "gte", but it has no such tool.',
      '  good__crash',
      '  good__put  (needs approval)',
      'missing  failed  stdio, 0 tools',
      '  Last error, at TIME: it exited with code 127',
    ].join('\n'),
  );
  const report = JSON.parse((await runCli(['doctor', '--json', ...config])).stdout);
  expect(report).toMatchObject({ healthy: false, servers: [{ status: 'ok' }, { status: 'missing' }] });
  await expect.poll(() => good.pids().filter(isRunning)).toEqual([]);
});
