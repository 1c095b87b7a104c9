import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { clientOf, envelope, gatewayWith, KINDS, rawStdio, textOf, tool, watchedResource } from './rig.ts';

describe.each(KINDS)('%s', (kind) => {
  test('answers an unknown tool with a result that names the nearest', async () => {
    const client = await clientOf(kind, gatewayWith({ tools: [tool('Uptime', () => 'up')] }));
    const result = await client.callTool({ name: 'Uptim' });
    expect(result.isError).toBe(true);
    expect(textOf(result)).toContain('"Uptime"');
  });

  test('takes null for no arguments', async () => {
    const client = await clientOf(kind, gatewayWith({ tools: [tool('Uptime', () => 'up')] }));
    expect(textOf(await client.callTool({ name: 'Uptime', arguments: null }))).toBe('up');
  });

  test('passes progress on, and a cancellation back', async () => {
    let aborted = false;
    const wait = tool('wait', async (_, { signal, progress }) => {
      progress({ progress: 1, message: 'started' });
      await once(signal, 'abort');
      aborted = true;
      return 'late';
    });
    const client = await clientOf(kind, gatewayWith({ tools: [wait] }));
    const cancel = new AbortController();
    const onprogress = ({ message }) => cancel.abort(message);
    await expect(client.callTool({ name: 'wait' }, { signal: cancel.signal, onprogress })).rejects.toThrow('started');
    await expect.poll(() => aborted).toBe(true);
  });

  test('completes the arguments of prompts and templates', async () => {
    const parameters = { unit: { type: 'string', enum: ['nginx', 'ntp', 'sshd'] } };
    const uriTemplate = 'test://unit/{unit}';
    const rig = gatewayWith({
      prompts: [{ name: 'triage', parameters, render: () => [] }],
      sources: [{ template: { uriTemplate, name: 'unit', parameters }, find: async () => undefined }],
    });
    const client = await clientOf(kind, rig);
    const complete = async (ref, value) =>
      (await client.complete({ ref, argument: { name: 'unit', value } })).completion.values;
    expect(await complete({ type: 'ref/prompt', name: 'triage' }, 'n')).toEqual(['nginx', 'ntp']);
    expect(await complete({ type: 'ref/resource', uri: uriTemplate }, 'ss')).toEqual(['sshd']);
    await expect(complete({ type: 'ref/prompt', name: 'absent' }, '')).rejects.toMatchObject({ code: -32602 });
  });

  test('logs a bug, and tells the client nothing of it', async () => {
    const broken = { uri: 'test://broken', name: 'broken', read: () => Promise.reject(new TypeError('inner detail')) };
    const rig = gatewayWith({ resources: [broken] });
    const error = await (await clientOf(kind, rig)).readResource({ uri: broken.uri }).catch((thrown) => thrown);
    expect(error.code).toBe(-32603);
    expect(error.message).not.toContain('inner detail');
    expect(rig.logs.map(({ err }) => err?.message)).toContain('inner detail');
  });
});

describe.each([
  ['2025', {}, -32002, undefined],
  ['2026', { _meta: envelope }, -32602, 30_000],
])('on the wire in %s', (_, meta, notFound, ttlMs) => {
  const resources = ['a', 'b', 'c'].map((name) => ({ ...watchedResource(`test://${name}`), intervalSeconds: 30 }));

  test("an unknown resource has the era's code", async () => {
    const { error } = await rawStdio(gatewayWith()).request('resources/read', { uri: 'test://absent', ...meta });
    expect(error).toMatchObject({ code: notFound, data: { uri: 'test://absent' } });
  });

  test('a reading carries a cache hint where the era has them', async () => {
    const { result } = await rawStdio(gatewayWith({ resources })).request('resources/read', {
      uri: 'test://a',
      ...meta,
    });
    expect(result.ttlMs).toBe(ttlMs);
  });

  test('resources come in pages', async () => {
    const { request } = rawStdio(gatewayWith({ resources }, { pageSize: 2 }));
    const first = (await request('resources/list', meta)).result;
    const second = (await request('resources/list', { cursor: first.nextCursor, ...meta })).result;
    const pages = [first, second].map((page) => page.resources.map(({ uri }) => uri));
    expect(pages).toEqual([['test://a', 'test://b'], ['test://c']]);
    expect(second.nextCursor).toBeUndefined();
  });
});
