import { expect, test } from 'vitest';
import { clientOf, envelope, gatewayWith, overHttp, tool } from './rig.ts';

test.each([
  ['a silent call', false],
  ['a call that ends with progress', true],
])('keeps %s alive until it answers', async (_, reportsProgress) => {
  let finish = () => {};
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const slow = tool('slow', async (_, { progress }) => {
    await finished;
    if (reportsProgress) progress({ progress: 1 });
    return 'done';
  });
  const url = await overHttp(gatewayWith({ tools: [slow] }, { keepaliveSeconds: 0.05 }));
  const params = { name: 'slow', _meta: { ...envelope, progressToken: 1 } };
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      'Content-Type': 'application/json',
      Accept: 'application/json, text/event-stream',
      'MCP-Protocol-Version': '2026-07-28',
      'Mcp-Method': 'tools/call',
      'Mcp-Name': 'slow',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  });
  expect(response.headers.get('x-accel-buffering')).toBe('no');
  let stream = '';
  for await (const chunk of response.body) {
    stream += Buffer.from(chunk);
    if (stream.split(': keepalive').length > 3) finish();
  }
  const messages = [...stream.matchAll(/^data: (.*)$/gm)].map(([, json]) => JSON.parse(json));
  expect(messages).toHaveLength(reportsProgress ? 2 : 1);
  expect(messages.at(-1)).toMatchObject({ id: 1, result: { content: [{ text: 'done' }] } });
});

test('bounds the listening streams', async () => {
  const client = await clientOf('http-2026', gatewayWith({}, { maxSessions: 1 }));
  await client.listen({ toolsListChanged: true });
  await expect(client.listen({ toolsListChanged: true })).rejects.toThrow('limits.maxSessions');
});
