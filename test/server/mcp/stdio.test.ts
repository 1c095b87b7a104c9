import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { gatewayWith, overStdio, rawStdio, textOf, tool } from './rig.ts';

function hangingTool() {
  const signals = [];
  const hang = tool('hang', async (_, { signal }) => {
    signals.push(signal);
    await once(signal, 'abort');
    return 'late';
  });
  return { hang, signals };
}

test('answers each bad line, and carries on', async () => {
  const { input, request, received } = rawStdio(gatewayWith({}, { maxBodyBytes: 200 }));
  input.write('{oops\n\r\n[1]\n{"id":"x","method":"ping"}\n');
  for (let part = 0; part < 5; part++) input.write('x'.repeat(150));
  input.write('\n');
  await request('ping');
  expect(received).toMatchObject([
    { id: null, error: { code: -32700 } },
    { id: null, error: { code: -32600 } },
    { id: 'x', error: { code: -32600 } },
    { id: null, error: { code: -32600, message: expect.stringContaining('limits.maxBodyBytes') } },
    { id: 1, result: {} },
  ]);
});

test('reads a message that is split inside a character and has no last newline', async () => {
  const { input, ended, received } = rawStdio(gatewayWith());
  for (const byte of Buffer.from('{"jsonrpc":"2.0","id":"漢","method":"ping"}')) {
    input.write(Buffer.of(byte));
    await delay(0);
  }
  input.end();
  await ended;
  expect(received).toMatchObject([{ id: '漢', result: {} }]);
});

test('when input ends, a short call answers and a long one is aborted', async () => {
  const { hang, signals } = hangingTool();
  const { input, request, ended } = rawStdio(gatewayWith({ tools: [hang, tool('short', () => delay(100, 'done'))] }));
  void request('tools/call', { name: 'hang' });
  const short = request('tools/call', { name: 'short' });
  input.end();
  expect(textOf((await short).result)).toBe('done');
  await ended;
  expect(signals).toMatchObject([{ aborted: true }]);
});

test.each([
  ['output breaks', ({ output }) => output.destroy(new Error('EPIPE'))],
  ['it is closed', ({ close }) => close()],
])('ends and aborts its calls when %s', async (_, end) => {
  const { hang, signals } = hangingTool();
  const service = rawStdio(gatewayWith({ tools: [hang] }));
  void service.request('tools/call', { name: 'hang' });
  await expect.poll(() => signals.length).toBe(1);
  end(service);
  await service.ended;
  expect(signals[0].aborted).toBe(true);
});

test('stops reading while its answers go unread, and loses none', async () => {
  const { input, output, ended } = overStdio(gatewayWith({}, { maxBodyBytes: 1000 }));
  input.end('{oops\n'.repeat(5000));
  await expect.poll(() => output.writableLength).toBeGreaterThan(1000);
  expect(output.writableLength).toBeLessThan(2000);
  let text = '';
  output.on('data', (chunk) => {
    text += chunk;
  });
  await ended;
  await expect.poll(() => text.split('\n').length).toBe(5001);
});
