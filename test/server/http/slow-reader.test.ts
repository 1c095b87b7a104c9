import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startAnyServer } from '../../helpers/quick.ts';
import { fixtureWith, initialize, open, openSession, rpc } from './rig.ts';

const uri = 'test://big';
/** More than the kernel's socket buffers hold. */
const BYTES = 12_000_000;
const ESTABLISHED = '01';

const _meta = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': initialize.params.clientInfo,
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** A client that reads nothing cannot tell that it was cut off, so this asks the kernel about the server's end. */
function isServed({ localPort, remotePort }) {
  const hex = (port) => port.toString(16).toUpperCase().padStart(4, '0');
  const row = new RegExp(`:${hex(remotePort)} \\w+:${hex(localPort)} ${ESTABLISHED} `);
  return row.test(readFileSync('/proc/net/tcp', 'utf8'));
}

test('on Streamable HTTP a reader that pauses gets everything, and one that stalls is cut off', async () => {
  const resources = [{ uri, command: `head -c ${BYTES} /dev/zero | tr '\\0' x` }];
  const limits = { keepaliveSeconds: 1, maxBinaryBytes: 2 * BYTES };
  const server = await startAnyServer(fixtureWith({ resources, limits }));
  const url = server.url.replace('localhost', '127.0.0.1');
  const eras = [
    { body: rpc(1, 'resources/read', { uri }), headers: await openSession(url) },
    {
      body: rpc(1, 'resources/read', { uri, _meta }),
      headers: { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'resources/read', 'mcp-name': uri },
    },
  ];

  for (const request of eras) {
    const slow = await open(url, { ...request, paused: true });
    await expect.poll(() => slow.res.readableLength).toBeGreaterThan(1000);
    slow.res.resume();
    expect((await slow.ended).length).toBeGreaterThan(BYTES);
  }

  const stalled = await Promise.all(eras.map((request) => open(url, { ...request, paused: true })));
  const served = () => stalled.map(({ res }) => isServed(res.socket));
  expect(served()).toEqual([true, true]);
  await expect.poll(served, { timeout: 15_000, interval: 250 }).toEqual([false, false]);
});
