import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/cli/connection/connect.ts';

test('a client that was interrupted while it loaded does not wait for a silent server', async () => {
  const silent = createServer(() => {}).listen(0, '127.0.0.1');
  onTestFinished(() => silent.close().closeAllConnections());
  await once(silent, 'listening');
  const flags = { server: `127.0.0.1:${silent.address().port}`, transport: 'sse' };
  await expect(connect(flags, AbortSignal.abort('SIGINT'))).rejects.toThrow('SIGINT');
}, 15_000);
