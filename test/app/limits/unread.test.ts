import { join } from 'node:path';
import { Writable } from 'node:stream';
import { expect, test } from 'vitest';
import { createLogger } from '../../../src/app/logger.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { startServer } from '../../helpers/server.ts';
import { initialize, open, rpc, send } from '../../server/http/rig.ts';
import { expectModestPeak, HEAP_CAP, KiB, MiB } from './rig.ts';

test('an SSE stream holds 4 MiB of unread answers, here counted in 64 KiB', async () => {
  // The kernel holds megabytes more for TCP, and under half of one for a Unix socket.
  const socketPath = join(tempFolder(), 'socket');
  const config = configFile({ resources: [{ uri: 'test://big', content: 'x'.repeat(64 * KiB) }] });
  const { pid } = await startServer(config, { listen: `unix:${socketPath}`, env: HEAP_CAP });
  const stream = await open('http://localhost/sse', { socketPath });
  await expect.poll(() => stream.text).toContain('\n\n');
  const url = `http://localhost${/^data: (.*)/m.exec(stream.text)[1]}`;
  const post = async (body) => (await send(url, { body, socketPath })).status;
  await post(initialize);
  stream.res.pause();
  let accepted = 0;
  while (accepted < 80 && (await post(rpc(accepted + 1, 'resources/read', { uri: 'test://big' }))) === 202) accepted++;
  expect(accepted).toBeGreaterThanOrEqual(64);
  expect(await post(rpc(0, 'ping'))).toBe(429);
  expectModestPeak(pid);
});

test('the log holds 1 MiB of unread text, and drops the lines after that', async () => {
  const stream = new Writable({ write() {} });
  const log = await createLogger({ stream });
  stream.write(Buffer.alloc(MiB));
  log.info('kept');
  const held = stream.writableLength;
  log.info('dropped');
  expect(held).toBeGreaterThan(MiB);
  expect(stream.writableLength).toBe(held);
});
