import { existsSync, readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../helpers/files.ts';
import { startAnyServer } from '../../helpers/quick.ts';
import { startServer } from '../../helpers/server.ts';
import { fixture, initialize, send } from './rig.ts';

const hasIpv6 = networkInterfaces().lo.some(({ address }) => address === '::1');

test('localhost answers on each loopback address that the machine has, with no warning', async () => {
  const { url, logs } = await startAnyServer(fixture, { listen: 'localhost:0' });
  for (const host of hasIpv6 ? ['127.0.0.1', '[::1]'] : ['127.0.0.1']) {
    expect((await send(url.replace('localhost', host), { body: initialize })).status).toBe(200);
  }
  expect(logs.filter(({ level }) => level === 'warn')).toEqual([]);
});

test('a port in use is named, with the way out', async () => {
  const { host } = new URL((await startAnyServer(fixture)).url);
  await expect(startServer(fixture, { listen: host })).rejects.toThrow(
    new RegExp(`exited with 1:.*Cannot listen on ${host}: another program.*--listen-addr`, 's'),
  );
});

test('a unix socket is kept while live, replaced when stale, and removed at a stop', async () => {
  const socketPath = join(tempFolder(), 'mcp.sock');
  const start = (options) => startAnyServer(fixture, { listen: `unix:${socketPath}`, ...options });
  const first = await start({ needsProcess: true });
  await expect(start()).rejects.toThrow('another program is listening');
  await first.stop('SIGKILL');
  expect(existsSync(socketPath)).toBe(true);

  const second = await start();
  expect((await send('http://localhost/mcp', { socketPath, body: initialize })).status).toBe(200);
  await second.stop();
  expect(existsSync(socketPath)).toBe(false);
});

test.each([
  ['notes.txt', 'is not a socket'],
  ['missing/mcp.sock', 'does not exist'],
  ['x'.repeat(120), '107 bytes'],
])('socket path %# is refused, and no file is harmed', async (name, message) => {
  const folder = tempFolder({ 'notes.txt': 'mine' });
  await expect(startAnyServer(fixture, { listen: `unix:${join(folder, name)}` })).rejects.toThrow(message);
  expect(readFileSync(join(folder, 'notes.txt'), 'utf8')).toBe('mine');
});
