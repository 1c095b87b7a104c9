import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openGateway } from '../../helpers/gateway.ts';
import { startAnyServer } from '../../helpers/quick.ts';
import { CLIENT_KINDS, startServer } from '../../helpers/server.ts';
import { gatewayWith, rawStdio } from '../../server/mcp/rig.ts';
import { guarded, guardedConfig, textOf, YES } from './rig.ts';

test.each(CLIENT_KINDS)('%s: only a yes runs the tool, once, by any route', async (kind) => {
  const asked = [];
  let reply;
  const answer = ({ message }) => asked.push(message) && reply;
  const { call, runs } = await guarded(kind, { answer, deferLoading: true });
  const routes = [
    () => call('Mark', { word: 'a' }),
    () => call('linux_system_tool_call', { name: 'Mark', arguments: { word: 'b' } }),
    () => call('MarkLater', { word: 'c' }),
  ];
  const no = { action: 'accept', content: { approve: false } };
  for (reply of [no, { ...YES, action: 'decline' }, { ...YES, action: 'cancel' }]) {
    for (const route of routes) expect(await route()).toContain('was not run');
  }
  expect(runs()).toEqual([]);
  reply = YES;
  for (const route of routes) await route();
  await expect.poll(runs).toEqual(['a', 'b', 'c']);
  expect(asked).toHaveLength(12);
  expect(asked.at(-1)).toMatch(/Tool: MarkLater\nCaller: .+\nArguments:\n {2}word = "c"\nMessage: Writes c\.$/);
});

test('a form that is never answered times out', async () => {
  const { call } = await guarded('sse', { answer: () => new Promise(() => {}), approvals: { timeoutSeconds: 1 } });
  expect(await call('Mark', { word: 'a' })).toContain('nobody approved it in time');
});

test('a form that breaks, or a request too long for it, passes to the next channel', async () => {
  const answer = ({ message }) => (message.length > 8000 ? YES : Promise.reject(new Error('broken')));
  const { call, runs } = await guarded('http-2025', { answer });
  for (const word of ['a', 'a'.repeat(8000)]) expect(await call('Mark', { word })).toContain('Status: pending');
  expect(runs()).toEqual([]);
});

test.each(['http-2025', 'stdio-2026'])('%s: a form with no yes or no passes to the next channel', async (kind) => {
  let content;
  const { call, runs, cli } = await guarded(kind, { answer: () => ({ action: 'accept', content }) });
  for (content of [{}, undefined, { approve: 'true' }, { approve: 1 }]) {
    expect(await call('Mark', { word: `a${JSON.stringify(content)}` })).toContain('Status: pending');
  }
  expect(runs()).toEqual([]);
  const history = await cli('history', '--json');
  expect(history).toMatchObject({ code: 0, stdout: expect.not.stringContaining('denied') });
});

test('a yes with "_meta": null is accepted', async () => {
  const { config, runs } = guardedConfig();
  const { gateway } = await openGateway(config);
  const { request, input, received } = rawStdio({ ...gatewayWith(), gateway });
  const clientInfo = { name: 'test', version: '1' };
  await request('initialize', { protocolVersion: '2025-11-25', capabilities: { elicitation: {} }, clientInfo });
  // The rig takes a request of the server's for the answer to one of its own with that ID.
  const send = (message) => input.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  send({ id: 'call', method: 'tools/call', params: { name: 'Mark', arguments: { word: 'a' } } });
  const form = () => received.find(({ method }) => method === 'elicitation/create');
  await expect.poll(form).toBeDefined();
  send({ id: form().id, result: { ...YES, _meta: null } });
  await expect.poll(() => received.find(({ id }) => id === 'call')).toHaveProperty('result');
  expect(runs()).toEqual(['a']);
});

test('with no channel the call is refused, with the fix', async () => {
  const { call, runs } = await guarded('stdio-2025', { approvals: { via: ['client', 'desktop'] } });
  expect(await call('Mark', { word: 'a' })).toMatch(/cannot show a form.*add "cli" to approvals.via/s);
  expect(runs()).toEqual([]);
});

/** A 2026 call, with its round trips made by hand. */
async function send(server, params) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': { name: 'test', version: '1' },
    'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
  };
  const call = { name: 'Mark', arguments: { word: 'a' }, inputResponses: { approval: YES }, ...params, _meta };
  const response = await fetch(server.url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'tools/call',
      'mcp-name': call.name,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: call }),
  });
  const { result, error } = JSON.parse(/\{.*\}/.exec(await response.text())[0]);
  return result ?? error.data;
}

const ASKED = { resultType: 'input_required' };
const REFUSED = { reason: 'invalid_request_state' };

test('an early, altered or replayed yes runs nothing, nor one from before a reload or restart', async () => {
  const { config, runs } = guardedConfig();
  const server = await startAnyServer(config);
  const ask = async () => ({ requestState: (await send(server, {})).requestState });
  expect(await send(server, {})).toMatchObject(ASKED);
  const state = await ask();
  expect(await send(server, { ...state, arguments: { word: 'b' } })).toEqual(REFUSED);
  expect(await send(server, { ...state, name: 'MarkLater' })).toEqual(REFUSED);
  expect(await Promise.all([send(server, state), send(server, state)])).toContainEqual(REFUSED);

  const beforeReload = await ask();
  writeFileSync(config, readFileSync(config, 'utf8').replace('echo', 'echo changed'));
  await expect.poll(() => server.stderr(), { timeout: 10_000 }).toContain('Reloaded');
  expect(await send(server, beforeReload)).toMatchObject(ASKED);

  const beforeRestart = await ask();
  await server.stop();
  expect(await send(await startServer(config), beforeRestart)).toEqual(REFUSED);
  expect(runs()).toEqual(['a']);
});

test('a late yes runs nothing', async () => {
  const { config, runs } = guardedConfig({ approvals: { timeoutSeconds: 1 } });
  const server = await startAnyServer(config);
  const { requestState } = await send(server, {});
  const expiry = Date.now() + 1000;
  await expect.poll(Date.now, { timeout: 5000 }).toBeGreaterThan(expiry);
  expect(textOf(await send(server, { requestState }))).toContain('nobody approved it in time');
  expect(runs()).toEqual([]);
});
