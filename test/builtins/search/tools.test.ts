import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { configFile, projectRoot } from '../../helpers/files.ts';
import { caller, openGateway } from '../../helpers/gateway.ts';
import { connectAny } from '../../helpers/quick.ts';

const [SEARCH, CALL] = ['linux_system_tool_search', 'linux_system_tool_call'];
const echo = { name: 'Echo', description: 'Say it back.', command: 'echo {{text}}', parameters: ['text'] };
const deferred = (tools, more = {}) => openGateway(configFile({ deferLoading: true, tools, ...more }));

test('defer_loading lists two tools in under 1,600 bytes, and the rest can be called by name', async () => {
  const client = await connectAny('stdio-2025', configFile({ tools: [echo] }), { env: { defer_loading: 'true' } });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([SEARCH, CALL]);
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(1600);
  expect((await client.callTool({ name: 'Echo', arguments: { text: 'hi' } })).content[0].text).toBe('hi');
});

test.each([
  ['disk is full', 'DiskUsage'],
  ['what is using memory', 'MemoryUsage|TopProcesses'],
  ['out of RAM', 'MemoryUsage'],
  ['memmory', 'MemoryUsage'],
  ['which ports are open', 'ListeningPorts'],
  ['notification', 'notify'],
  ['stop my background job', 'CancelTask'],
  ['readoutput', 'ReadOutput'],
])('"%s" finds %s first', async (query, name) => {
  const notify = { name: 'notify', description: 'Show a desktop notification.', command: 'true' };
  const { config } = await openGateway(join(projectRoot, 'config/default.yaml'));
  // The packaged tools as described, whatever is installed here.
  const packaged = config.tools.map(({ name, description }) => ({ name, description, command: 'true' }));
  const { call } = await deferred([...packaged, notify]);
  expect((await call(SEARCH, { query })).text).toMatch(new RegExp(`^(${name}): .*\nArguments: \\{"type":"object"`));
});

test('results are bounded, and no match or no query lists names', async () => {
  const { call } = await deferred(Array.from({ length: 250 }, (_, n) => ({ ...echo, name: `T${n}` })));
  expect((await call(SEARCH, { query: 'say' })).text.match(/^Arguments/gm)).toHaveLength(5);
  expect((await call(SEARCH, { query: 'zebra' })).text).toMatch(/^No tool matches.*T0, .*T199 and \d+ more/);
  expect((await call(SEARCH, {})).text).toContain('T0, T1');
});

test('the call tool takes an object or JSON text, and refuses itself and unknown names', async () => {
  const { call } = await deferred([echo]);
  expect((await call(CALL, { name: 'Echo', arguments: { text: 'a' } })).text).toBe('a');
  expect((await call(CALL, { name: 'Echo', arguments: '{"text":"b"}' })).text).toBe('b');
  expect((await call(CALL, { name: CALL })).text).toContain('cannot call itself');
  expect(await call(CALL, { name: 'Ecko' })).toMatchObject({ isError: true, text: expect.stringContaining('Echo') });
  expect((await call(CALL, { name: 'cat' })).text).toBe(`There is no tool "cat". Find a tool with ${SEARCH}.`);
});

test('approval holds through the call tool', async () => {
  const tools = [{ name: 'Mark', command: 'touch mark', workingDir: '.', confirm: true }];
  const { call, config } = await deferred(tools, { approvals: { via: ['client'] } });
  expect((await call(CALL, { name: 'Mark' })).text).toContain("needs a person's approval");
  expect(existsSync(join(dirname(config.file), 'mark'))).toBe(false);
});

test('a task can be followed through the call tool', async () => {
  const { call } = await deferred([{ name: 'Job', command: 'echo all-done', async: true }]);
  const [taskID] = (await call(CALL, { name: 'Job' })).text.match(/sysgate:\/\/tasks\/[\w-]+/);
  const { text } = await call(CALL, { name: 'TaskStatus', arguments: { taskID, waitSeconds: 20 } });
  expect(text).toMatch(/^Status: completed.*all-done/s);
});

test('both work after a reload turns deferLoading off', async () => {
  const { call, config, gateway, live } = await deferred([echo]);
  writeFileSync(config.file, JSON.stringify({ spec: { tools: [echo] } }));
  live.requestReload();
  await expect.poll(() => gateway.listTools(caller)[0].name).toBe('Echo');
  expect((await call(SEARCH, { query: 'say' })).text).toMatch(/^Echo/);
  expect((await call(CALL, { name: 'Echo', arguments: { text: 'a' } })).text).toBe('a');
});
