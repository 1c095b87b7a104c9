import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { startServer } from '../../helpers/server.ts';
import { statusOf } from '../auth/rig.ts';

/** Hands the program a listening socket as systemd does. The deployment tests use systemd itself. */
async function activate(address, spec) {
  const holder = createServer().listen(address);
  await once(holder, 'listening');
  const { port } = holder.address();
  const words = [process.execPath, inject('program'), '--config', configFile(spec)];
  const child = spawn('sh', ['-c', 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@"', 'sh', ...words], {
    stdio: ['ignore', 'ignore', 'pipe', holder._handle.fd],
  });
  const closed = once(child, 'close');
  onTestFinished(async () => void (await (child.kill() && closed)));
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  // Closing a Unix socket removes its file, so that one is kept.
  if (port) holder.close();
  else onTestFinished(() => void holder.close());
  await expect.poll(() => log).toMatch(/Listening|needs authentication/);
  return { port, log, closed };
}

test('an inherited socket outranks listenAddr, also in the rule on loopback', async () => {
  const { port } = await activate({ host: '127.0.0.1', port: 0 }, { listenAddr: ':8080' });
  expect(await statusOf(`http://127.0.0.1:${port}/mcp`)).toBe(200);
  const { log, closed } = await activate({ host: '0.0.0.0', port: 0 }, { listenAddr: 'localhost:0' });
  expect([log, (await closed)[0]]).toEqual([expect.stringContaining('beyond loopback needs authentication'), 1]);
});

test('an inherited Unix socket is named, and needs no trustedProxies', async () => {
  const path = join(tempFolder(), 'mcp.sock');
  expect((await activate({ path }, { auth: { proxy: { userHeader: 'X-User' } } })).log).toContain(`unix:${path}`);
});

test('with no auth, an inherited Unix socket must be closed to other accounts', async () => {
  const folder = tempFolder();
  const open = (name) => ({ path: join(folder, name), writableAll: true });
  expect((await activate(open('in-closed-folder'), {})).log).toContain('"Listening"');
  chmodSync(folder, 0o755);
  expect((await activate(open('open'), {})).log).toMatch(/open to other accounts.*auth: none.*SocketMode=0600/);
  expect((await activate(open('allowed'), { auth: 'none' })).log).toContain('"Listening"');
});

test("another process's sockets are left alone", async () => {
  const { url } = await startServer(configFile({}), { env: { LISTEN_PID: '1', LISTEN_FDS: '1' } });
  expect(await statusOf(url)).toBe(200);
});
