import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connectionError } from '../../../src/cli/connection/connect.ts';
import { ownerOfPeer } from '../../../src/server/auth/tcp-owner.ts';
import { runCli, runProgram } from '../../helpers/cli.ts';
import { tempFolder } from '../../helpers/files.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { initialize } from '../http/rig.ts';
import { as, serve, statusOf, tokenOf } from './rig.ts';

const NOBODY = ['--reuid=65534', '--regid=65534', '--clear-groups'];
const NOBODY_IN_OUR_GROUP = ['--reuid=65534', '--regid=0', '--clear-groups'];
const hasIpv6 = networkInterfaces().lo.some(({ address }) => address === '::1');
const HOSTS = hasIpv6 ? ['127.0.0.1', '[::1]', '[::ffff:127.0.0.1]'] : ['127.0.0.1'];

/** The answer's body and then its status, or "000" if curl cannot connect. */
async function curlAs(account, url, ...more) {
  const headers = ['Content-Type: application/json', 'Accept: application/json', 'Host: localhost'];
  const curl = ['curl', '-qsg', '--noproxy', '*', '-w', '%{http_code}', ...headers.flatMap((line) => ['-H', line])];
  return (await runProgram('setpriv', [...account, ...curl, '-d', JSON.stringify(initialize), ...more, url])).stdout;
}

test('the command line shows the fix that a refusal names', async () => {
  const { url } = await serve({});
  const { stderr } = await runCli(['list-tools', '--server', url, '--header', 'Origin: http://other.example']);
  expect(stderr).toMatch(/HTTP 403\. Origin .* Add it to http\.allowedOrigins/);
});

describeNeeding('with no auth', { root: process.getuid() === 0, curl: hasProgram('curl') }, () => {
  test('another account is refused on each loopback address, told the fix and recorded, until "auth: none"', async () => {
    const audit = { file: 'audit' };
    const { url, config, reload } = await serve({ audit, console: true }, { listen: 'localhost:0' });
    for (const address of HOSTS.map((host) => url.replace('localhost', host))) {
      expect(await curlAs(NOBODY, address), address).toMatch(/user ID 65534.*sysgate token.*auth: none.*403$/);
      expect(await curlAs([], address), address).toMatch(/serverInfo.*200$/s);
    }
    for (const path of ['/sse', '/metrics', '/api/history', '/console/activity']) {
      expect(await curlAs(NOBODY, url.replace('/mcp', path), '-X', 'GET'), path).toMatch(/65534.*403$/s);
    }
    expect(readFileSync(join(dirname(config), 'audit'), 'utf8')).toMatch(/"auth".*user ID 65534/);

    await reload({ audit, auth: 'none' });
    expect(await curlAs(NOBODY, url)).toMatch(/200$/);
    await reload({ audit, auth: { tokens: [tokenOf('ci')] } });
    expect(await curlAs(NOBODY, url, '-H', `Authorization: ${as('ci').authorization}`)).toMatch(/200$/);
  });

  test('a Unix socket is closed even to its group, and follows a reload', async () => {
    const folder = tempFolder();
    chmodSync(folder, 0o755);
    const socketPath = join(folder, 'mcp.sock');
    const { reload, stderr } = await serve({}, { listen: `unix:${socketPath}` });
    const asOther = () => curlAs(NOBODY_IN_OUR_GROUP, 'http://localhost/mcp', '--unix-socket', socketPath);
    expect([await asOther(), await statusOf('http://localhost/mcp', {}, { socketPath })]).toEqual(['000', 200]);
    expect(stderr()).toContain('closed to other accounts');
    expect(connectionError('unix:x', new Error('connect EACCES x')).message).toContain('"auth: none"');

    await reload({ auth: 'none' });
    expect([await asOther(), statSync(socketPath).mode & 0o777]).toEqual([expect.stringMatching(/200$/), 0o660]);
    const earlier = connect(socketPath).resume();
    await once(earlier, 'connect');
    await Promise.all([reload({}), once(earlier, 'close')]);
    expect(await asOther()).toBe('000');
  });

  test("a client that has already closed its end does not pass for root's", async () => {
    const server = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    const script = `exec 3<>/dev/tcp/127.0.0.1/${server.address().port}; read`;
    const client = spawn('setpriv', [...NOBODY, 'bash', '-c', script]);
    const [socket] = await once(server, 'connection');
    onTestFinished(() => void socket.destroy());
    expect(await ownerOfPeer(socket)).toBe(65534);
    client.stdin.end();
    await once(client, 'exit');
    expect(await ownerOfPeer(socket)).toBeUndefined();
  });
});
