import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connectAny, startAnyServer } from '../helpers/quick.ts';
import { CLIENT_KINDS, STDIO_KINDS } from '../helpers/server.ts';
import { expectEnded, fixture, gatedCall, hangingCall } from './http/rig.ts';

const shared = {};
beforeAll(async () => {
  shared.server = await startAnyServer(fixture);
  return shared.server.stop;
});

describe.each(CLIENT_KINDS)('a %s client', (kind) => {
  beforeAll(async () => {
    shared.client = await connectAny(kind, STDIO_KINDS.includes(kind) ? fixture : shared.server);
  });
  afterAll(() => shared.client?.close());

  const call = (params, options) =>
    kind.startsWith('old-')
      ? shared.client.callTool(params, undefined, options)
      : shared.client.callTool(params, options);

  test('lists and calls a tool from a simple-mcp file', async () => {
    const { tools } = await shared.client.listTools();
    expect(tools.map((tool) => tool.name)).toContain('Greet');
    const { content } = await call({ name: 'Greet', arguments: { who: 'Zoë $(id) 🙂' } });
    expect(content).toEqual([{ type: 'text', text: 'Hello, Zoë $(id) 🙂' }]);
  });

  test('reads a resource', async () => {
    const { contents } = await shared.client.readResource({ uri: 'simple-mcp://system/motto' });
    expect(contents[0].text).toBe('Keep it plain.');
  });

  test('hears of progress while the command runs', async () => {
    const gated = gatedCall();
    const { content } = await call(gated.params, { onprogress: gated.release });
    expect(content[0].text).toMatch(/opened$/);
  });

  test("ends the command's group by cancelling, and can go on", async () => {
    const hanging = hangingCall();
    const cancel = new AbortController();
    const outcome = call(hanging.params, { signal: cancel.signal }).catch(() => 'cancelled');
    const pid = await hanging.started();
    cancel.abort();
    expect(await outcome).toBe('cancelled');
    await expectEnded(pid);
    expect((await call({ name: 'Greet', arguments: { who: 'again' } })).content[0].text).toBe('Hello, again');
  });
});
