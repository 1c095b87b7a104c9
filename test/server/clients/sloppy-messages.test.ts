import { describe, expect, test } from 'vitest';
import { configFile } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { connect } from '../../helpers/server.ts';
import { initialize, openSession, rpc, send } from '../http/rig.ts';
import { envelope, gatewayWith, rawStdio } from '../mcp/rig.ts';
import { sharedServer } from './rig.ts';

const echo = (name, parameter) => ({
  name,
  description: 'Prints its argument.',
  command: 'echo {{n}}',
  parameters: [{ name: 'n', ...parameter }],
});

const SPEC = {
  ignoreArguments: ['traceId'],
  tools: [
    { name: 'Hello', description: 'Greets.', command: 'echo hello' },
    { name: 'Slow', description: 'Runs as a task.', command: 'true', async: true, timeoutSeconds: 60 },
    { name: 'Own', description: 'Has its own ID.', command: 'echo {{toolCallId}}', parameters: ['toolCallId'] },
    echo('Number', { type: 'number' }),
    echo('Integer', { type: 'integer' }),
    echo('Text', {}),
    echo('Words', { type: 'array', allowLeadingDash: true }),
    echo('List', { type: 'array', items: 'integer' }),
    echo('Share', { type: 'number', min: 0.1, max: 1 }),
    echo('Default', { type: 'number', default: '1917043659912705296' }),
  ],
  prompts: [{ name: 'count', template: 'Count to {{n}}.', parameters: [{ name: 'n', type: 'integer' }] }],
};

// With no auth, each of these hundreds of connections would be looked up in the kernel's table.
const server = sharedServer({ ...SPEC, auth: 'none' });

/** Each sends one message, given as JSON text, in a 2025 session, and gives the answer. */
const TRANSPORTS = {
  async http(json) {
    const headers = { ...(await openSession(server.url)), accept: 'application/json' };
    return JSON.parse((await send(server.url, { body: json, headers })).text);
  },
  async stdio(json) {
    const { gateway } = await openGateway(configFile(SPEC));
    const { request, input, received } = rawStdio({ ...gatewayWith(), gateway });
    await request('initialize', initialize.params);
    input.write(`${json}\n`);
    await expect.poll(() => received.length).toBe(2);
    return received[1];
  },
};

const callOf = (name, args) =>
  `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;

async function call(name, args, transport = 'http') {
  const { result } = await TRANSPORTS[transport](callOf(name, args));
  return { text: result.content[0].text, isError: result.isError ?? false };
}

describe.each(Object.entries(TRANSPORTS))('on %s', (transport, ask) => {
  const hello = (params) => rpc(7, 'tools/call', { name: 'Hello', ...params });

  test.each([
    rpc(7, 'tools/list', null),
    rpc(7, 'tools/list', []),
    rpc(7, 'tools/list', { cursor: null }),
    rpc(7, 'tools/list', { cursor: '' }),
    { ...hello(), sessionId: 'a', result: null, error: null },
    hello({ arguments: null, _meta: null, task: null }),
    hello({ arguments: [], _meta: { progressToken: null } }),
    hello({ arguments: '' }),
    hello({ arguments: '{}' }),
    hello({ args: {}, input: null }),
    { ...hello(), arguments: {} },
    hello({ name: 'Text', arguments: { n: 'a' }, args: { n: 'a' } }),
    rpc(7, 'prompts/get', { name: 'count', arguments: { n: 3 } }),
  ])('%j is understood', async (message) => {
    const { id, result, error } = await ask(JSON.stringify(message));
    expect([id, error, result?.isError]).toEqual([7, undefined, undefined]);
  });

  test.each([hello({ arguments: [true] }), hello({ arguments: 'dry_run' })])(
    '%j is not guessed at',
    async (message) => {
      expect(await ask(JSON.stringify(message))).toHaveProperty('error');
    },
  );

  test.each([
    ['arguments', { ...hello(), arguments: { dry_run: true } }],
    ['arguments', { ...hello({ name: 'Text', arguments: { n: 'a' } }), arguments: { dry_run: true } }],
    ['params.args', rpc(7, 'prompts/get', { name: 'count', args: { n: 3 } })],
    ['args', { ...hello(), args: { dry_run: true } }],
    ['params.args', hello({ args: { dry_run: true } })],
    ['params.parameters', hello({ arguments: {}, parameters: '{"dry_run":true}' })],
    ['params.input', hello({ arguments: null, input: { dry_run: true } })],
  ])('arguments in %s are refused, and not dropped', async (place, message) => {
    const { error } = await ask(JSON.stringify(message));
    expect(error.message).toBe(`A call's arguments go in "params.arguments", not in "${place}". Nothing was run.`);
  });

  test.each(['tools/list', 'prompts/list', 'resources/list', 'resources/templates/list'])(
    '%s refuses a cursor that it never gave',
    async (method) => {
      expect((await ask(JSON.stringify(rpc(7, method, { cursor: 'nonsense' })))).error.code).toBe(-32602);
    },
  );

  test.each([
    ['Text', '{"n":1.10}', '1.10'],
    ['Text', '{"n": 2.0}', '2.0'],
    ['Text', '{"n":1e3}', '1e3'],
    ['Text', '"{\\"n\\":1.10}"', '1.10'],
    ['Number', '{"n":3.10}', '3.10'],
    ['Integer', '{"n":2.0}', '2'],
    ['Words', '{"n":[1.10,-0]}', '1.10 -0'],
    ['linux_system_tool_call', '{"name":"Text","arguments":{"n":1.10}}', '1.10'],
  ])('%s with %s runs with %s', async (name, args, text) => {
    expect(await call(name, args, transport)).toEqual({ text, isError: false });
  });

  test('a long number keeps its digits', async () => {
    expect(await call('Number', '{"n":1917043659912705296}', transport)).toMatchObject({ text: '1917043659912705296' });
  });
});

test('initialize may leave out what it has none of, and a notification may have a null ID', async () => {
  const params = { protocolVersion: '2025-11-25', capabilities: { roots: null }, clientInfo: { name: 'plain' } };
  const { headers, text } = await send(server.url, { body: rpc(0, 'initialize', params) });
  expect(text).toContain('serverInfo');
  const session = { 'mcp-session-id': headers['mcp-session-id'] };
  const initialized = await send(server.url, { body: rpc(null, 'notifications/initialized', null), headers: session });
  expect(initialized.status).toBe(202);
});

describe('arguments that a client adds', () => {
  const n8nChat = { toolCallId: 'call_1', sessionId: 'a', action: 'sendMessage', chatInput: 'hi', tool: 'Hello' };

  test.each([{ toolCallId: 'call_1' }, n8nChat, { wait_for_previous: true }, { random_string: 'x' }, { traceId: 1 }])(
    '%j are dropped',
    async (args) => expect(await call('Hello', JSON.stringify(args))).toEqual({ text: 'hello', isError: false }),
  );

  test.each([
    ['dry_run', { toolCallId: 'call_1', dry_run: true }],
    ['action', { ...n8nChat, action: 'preview' }],
    ['sessionId', { sessionId: 'a' }],
  ])('%s is refused', async (name, args) => {
    const text = expect.stringContaining(`There is no argument "${name}"`);
    expect(await call('Hello', JSON.stringify(args))).toEqual({ text, isError: true });
  });

  test('a parameter of the same name gets its value', async () => {
    expect((await call('Own', '{"toolCallId":"mine"}')).text).toBe('mine');
  });
});

describe('numbers', () => {
  test.each([
    ['Integer', '"1917043659912705296"', '1917043659912705296'],
    ['Integer', '-1917043659912705296', '-1917043659912705296'],
    ['Text', '1917043659912705296', '1917043659912705296'],
    ['Text', '"a \\" 1917043659912705296"', 'a " 1917043659912705296'],
    ['List', '[1, 9007199254740993]', '1 9007199254740993'],
    ['List', '"[9007199254740993]"', '9007199254740993'],
    ['Number', '3.14159265358979323846', '3.14159265358979323846'],
    ['Number', '0.10000000000000001', '0.1'],
    ['Number', '6.02214076e23', '6.02214076e+23'],
    ['Share', '0.99999999999999999999', '0.99999999999999999999'],
    ['Share', '0.10000000000000000001', '0.10000000000000000001'],
    ['Default', 'null', '1917043659912705296'],
  ])('%s with %s runs with %s', async (name, sent, text) => {
    expect(await call(name, `{"n":${sent}}`)).toEqual({ text, isError: false });
  });

  test.each([
    ['Number', '1917043659912705300', 'in quotes when it is this long, as JSON may have rounded it'],
    ['Number', '1e-999', 'would be rounded'],
    ['Integer', '18446744073709551617', 'fits in 64 bits'],
    ['Integer', '1.00000000000000000001', 'must be an integer'],
    ['Share', '1.00000000000000000001', 'at most 1'],
    ['Share', '0.09999999999999999999', 'at least 0.1'],
  ])('%s refuses %s', async (name, sent, reason) => {
    expect(await call(name, `{"n":${sent}}`)).toEqual({ text: expect.stringContaining(reason), isError: true });
  });
});

test('taskSupport is listed from 2025-11-25 on, with no tasks capability', async () => {
  const executionIn = ({ tools }) => tools.find(({ name }) => name === 'Slow').execution;
  expect(executionIn(await (await connect('old-http', server)).listTools())).toEqual({ taskSupport: 'optional' });
  const older = await connect('http-2025', server, { supportedProtocolVersions: ['2025-06-18'] });
  expect(executionIn(await older.listTools())).toBeUndefined();
});

test('listening for tasks without their extension is error -32021', async () => {
  const params = { notifications: { taskIds: ['a'] }, _meta: envelope };
  const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'subscriptions/listen' };
  const { status, text } = await send(server.url, { body: rpc(1, 'subscriptions/listen', params), headers });
  const error = {
    code: -32021,
    data: { requiredCapabilities: { extensions: { 'io.modelcontextprotocol/tasks': {} } } },
  };
  expect([status, JSON.parse(text)]).toMatchObject([400, { error }]);
  expect(await rawStdio(gatewayWith()).request('subscriptions/listen', params)).toMatchObject({ error });
});
