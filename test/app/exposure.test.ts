import { expect, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { configFile } from '../helpers/files.ts';
import { connectAny, startAnyServer } from '../helpers/quick.ts';
import { startServer } from '../helpers/server.ts';
import { statusOf } from '../server/auth/rig.ts';

const check = (spec, ...args) => runCli(['check', configFile(spec), ...args]);
const shell = { builtins: { shell: {} } };

test('listening beyond loopback with no auth is refused with the fix', async () => {
  await expect(startAnyServer(configFile({}), { listen: ':0' })).rejects.toThrow(/beyond loopback needs.*--auth none/);
  expect(await check({ listenAddr: ':8080' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('beyond loopback'),
  });
  expect((await check({ listenAddr: ':8080' }, '--auth', 'none')).code).toBe(0);
});

test('a shell over HTTP needs auth, or an explicit none', async () => {
  await expect(startAnyServer(configFile(shell))).rejects.toThrow('shell over HTTP needs authentication');
  expect([(await check(shell)).code, (await check(shell, '--transport', 'stdio')).code]).toEqual([1, 0]);
  const { url } = await startServer(configFile(shell), { env: { SYSGATE_AUTH: 'none' } });
  expect(await statusOf(url)).toBe(200);
});

test('a missing credential stops an HTTP server, and nothing else', async () => {
  const spec = { ...shell, auth: { tokens: [{ name: 'ci', credential: 'ci' }] }, roles: {} };
  const config = configFile(spec);
  await expect(startAnyServer(config)).rejects.toThrow('error: token "ci" cannot be used');
  expect(await check(spec)).toMatchObject({ code: 0, stderr: expect.stringContaining('LoadCredential=ci') });
  expect((await runCli(['approvals', '--config', config])).code).toBe(0);
  const { tools } = await (await connectAny('stdio-2025', config)).listTools();
  expect(tools.map(({ name }) => name)).toContain('shell_execute');
});

test('an identity header that no peer may send stops the server', async () => {
  const config = configFile({ auth: { proxy: { userHeader: 'X-User' } } });
  await expect(startAnyServer(config)).rejects.toThrow('http.trustedProxies');
});
