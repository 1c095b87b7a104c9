import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { clientOf, envelope, gatewayWith, KINDS, rawStdio, textOf, tool } from './rig.ts';

const form = (message) => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties: { word: { type: 'string' } } } },
});
const accept = (word) => ({ action: 'accept', content: { word } });

describe.each(KINDS)('%s', (kind) => {
  test('asks in rounds, and logs neither arguments nor answers', async () => {
    const run = (_, { client }) =>
      ['one', 'two'].map((message) => client.ask({ reply: form(message) }).reply.content.word).join(' ');
    const rig = gatewayWith({ tools: [tool('ask', run, { token: { type: 'string', secret: true } })] });
    const client = await clientOf(kind, rig, { capabilities: { elicitation: {} } });
    client.setRequestHandler('elicitation/create', ({ params }) => accept(`hush-${params.message}`));
    expect(textOf(await client.callTool({ name: 'ask', arguments: { token: 'hush' } }))).toBe('hush-one hush-two');
    expect(rig.logs).toContainEqual(expect.objectContaining({ method: 'tools/call' }));
    expect(JSON.stringify(rig.logs)).not.toContain('hush');
  });

  test.each([
    [{}, 'false'],
    [{ elicitation: { url: {} } }, 'false'],
    [{ elicitation: {} }, 'true'],
    [{ elicitation: { form: {}, url: {} } }, 'true'],
  ])('knows whether %j shows forms', async (capabilities, expected) => {
    const tools = [tool('can', (_, { client }) => String(client.supports('elicitation/create')))];
    const client = await clientOf(kind, gatewayWith({ tools }), { capabilities });
    expect(textOf(await client.callTool({ name: 'can' }))).toBe(expected);
  });
});

test('a stray answer stays out of the log', async () => {
  const rig = gatewayWith();
  const { request, input } = rawStdio(rig);
  await request('ping');
  input.write(`${JSON.stringify({ jsonrpc: '2.0', id: 77, result: accept('hush') })}\n`);
  await expect.poll(() => rig.logs.map(({ msg }) => msg)).toContain('Protocol error');
  expect(JSON.stringify(rig.logs)).not.toContain('hush');
});

describe('an answer', () => {
  async function asked() {
    const state = { runs: 0, wording: 'Go on?' };
    const run = (_, { client }) => {
      client.ask({ reply: form(state.wording) });
      return `run ${++state.runs}`;
    };
    const parameters = { path: { type: 'string' }, mode: { type: 'string' } };
    const rig = gatewayWith({
      tools: [tool('erase', run, parameters), tool('other', run, parameters)],
      prompts: [{ name: 'erase', parameters, render: run }],
    });
    const { request } = rawStdio(rig);
    const call = { name: 'erase', arguments: { path: 'a', mode: 'b' }, _meta: envelope };
    const { requestState } = (await request('tools/call', call)).result;
    const retry = { ...call, requestState, inputResponses: { reply: accept('yes') } };
    return { state, rig, request, retry };
  }
  const refusal = { error: { code: -32602, data: { reason: 'invalid_request_state' } } };

  test('counts once, even when sent twice at a time', async () => {
    const { state, request, retry } = await asked();
    const responses = await Promise.all([request('tools/call', retry), request('tools/call', retry)]);
    expect(responses.filter(({ error }) => error)).toMatchObject([refusal]);
    expect(state.runs).toBe(1);
  });

  test('counts with its arguments in another order', async () => {
    const { request, retry } = await asked();
    const { result } = await request('tools/call', { ...retry, arguments: { mode: 'b', path: 'a' } });
    expect(textOf(result)).toBe('run 1');
  });

  test.each([
    ['before its question', { requestState: undefined }, 'Go on?'],
    ['in a shape that is no answer', { inputResponses: { reply: { action: 'yes' } } }, 'Go on?'],
    ['to a question that has since changed', {}, 'Erase everything?'],
  ])('is asked for again when it comes %s', async (_, change, wording) => {
    const { state, request, retry } = await asked();
    state.wording = wording;
    expect((await request('tools/call', { ...retry, ...change })).result.resultType).toBe('input_required');
    expect(state.runs).toBe(0);
  });

  test('is refused for other arguments, or another tool, method, caller or state', async () => {
    const { state, rig, request, retry } = await asked();
    const responses = await Promise.all([
      request('tools/call', { ...retry, arguments: { path: 'c', mode: 'b' } }),
      request('tools/call', { ...retry, name: 'other' }),
      request('prompts/get', retry),
      rawStdio(rig, { name: 'stranger', roles: [] }).request('tools/call', retry),
      request('tools/call', { ...retry, requestState: retry.requestState.replace('.e', '.f') }),
    ]);
    expect(responses).toMatchObject(Array(5).fill(refusal));
    expect(state.runs).toBe(0);
    expect(textOf((await request('tools/call', retry)).result)).toBe('run 1');
  });

  test('is refused after ten minutes', async () => {
    const { request, retry } = await asked();
    onTestFinished(() => void vi.useRealTimers());
    vi.setSystemTime(Date.now() + 602_000);
    expect(await request('tools/call', retry)).toMatchObject(refusal);
  });
});
