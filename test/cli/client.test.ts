import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { runCli, runProgram, startCli } from '../helpers/cli.ts';
import { configFile, tempFolder } from '../helpers/files.ts';
import { startAnyServer } from '../helpers/quick.ts';
import { startServer } from '../helpers/server.ts';
import { describeNeeding, hasProgram } from '../helpers/suites.ts';
import { IMAGE, PAGED, writeFixture } from './fixture.ts';

const { config, remove } = writeFixture();
let server;
beforeAll(async () => {
  server = await startAnyServer(config);
});
afterAll(async () => {
  await server?.stop();
  remove();
});

const local = (...args) => runCli(['--config', config, ...args]);
const stdioWords = [process.execPath, inject('program'), '--transport', 'stdio', '-config', config];

describe.each(
  Object.entries({
    'in process': () => ['--config', config],
    'over HTTP': () => ['--server', new URL(server.url).host],
    'over SSE': () => ['-transport', 'sse', '-server', server.url],
    'over stdio': () => ['--transport', 'stdio', ...stdioWords.flatMap((word) => ['--command', word])],
  }),
)('%s', (_, target) => {
  const run = (...args) => runCli([...target(), ...args]);

  test('calls a tool with each form of parameter', async () => {
    const words = ['--text', '-n $(id)', '--loud', '-count=-3', '--items', 'a b', '--items=c,d'];
    const expected = { code: 0, stdout: '[-n $(id)][-3][loud][a b][c,d]\n' };
    expect(await run('tool', 'Echo', ...words)).toMatchObject(expected);
  });

  test('tells a failed tool from a missing one', async () => {
    expect(await run('tool', 'Fail')).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('broken') });
    expect(await run('tool', 'Ecko')).toMatchObject({ code: 3, stderr: expect.stringContaining('Echo') });
  });

  test('lists every page, and reads a resource', async () => {
    expect(JSON.parse((await run('list-resources', '--json')).stdout).resources).toHaveLength(PAGED);
    expect(await run('resource', 't://r/11')).toMatchObject({ code: 0, stdout: 'c11' });
  });

  test('SIGINT ends the command', async () => {
    const file = join(tempFolder({ pid: '' }), 'pid');
    const { child, finished } = startCli([...target(), 'tool', 'Wait', '--file', file]);
    await expect.poll(() => readFileSync(file, 'utf8')).toMatch(/^\d+\n$/);
    child.kill('SIGINT');
    expect((await finished).code).toBe(130);
    await expect.poll(() => existsSync(`/proc/${readFileSync(file, 'utf8').trim()}`)).toBe(false);
  });
});

test('describes tools and resources', async () => {
  expect((await local('list-tools')).stdout).toMatch(/^Echo +About Echo\.$/m);
  expect((await local('show-tool', 'Echo')).stdout).toMatch(/--text <string> +Required\. What to say\./);
  expect((await local('show-resource', 't://r/3')).stdout).toMatch(/^Description: +No\. 3\.$/m);
  expect((await local('show-resource', 't://none')).code).toBe(3);
});

test('show-tool says how to see a tool that tool search keeps off the list', async () => {
  const { stderr } = await runCli(['show-tool', 'Echo', '--config', configFile({ deferLoading: true })]);
  expect(stderr).toContain('"sysgate tool linux_system_tool_search --query NAME" describes a tool');
});

test('a parameter may be named like one of our flags', async () => {
  expect((await local('tool', 'Clash', '--command', 'c', '--server', 's', '--', '--json', 'j')).stdout).toBe(
    '[j][c][s]\n',
  );
  expect(await local('tool', 'Clash', '--json')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('after --'),
  });
});

test.each([
  [['--text'], 'needs a value'],
  [['--text', '--json', 'x'], 'needs a value'],
  [['--text', 'a', '--text', 'b'], 'takes one value'],
  [['stray'], 'belongs to no parameter'],
])('refuses the parameters %j', async (words, message) => {
  expect(await local('tool', 'Echo', ...words)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('--dry-run runs nothing, and refuses a server', async () => {
  const path = join(tempFolder(), 'made');
  const call = ['tool', 'Touch', '--path', path, '--dry-run'];
  expect(await runCli([...call, '--config', config])).toMatchObject({ code: 0, stdout: expect.stringContaining(path) });
  expect(await runCli([...call, '--server', server.url])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--config'),
  });
  expect(existsSync(path)).toBe(false);
});

describe('output', () => {
  const piped = (reader) =>
    runProgram('bash', [
      '-c',
      `set -o pipefail; "$@" | ${reader}`,
      '-',
      process.execPath,
      inject('program'),
      'tool',
      'Big',
      '--config',
      config,
    ]);

  test('bytes reach a pipe unchanged', async () => {
    expect((await local('tool', 'Image')).bytes).toEqual(IMAGE);
  });

  test('a pipe gets all of a large result', async () => {
    expect(await piped('wc -l')).toMatchObject({ code: 0, stdout: '100000\n' });
  });

  test('a reader may leave early', async () => {
    expect(await piped('head -n 1')).toMatchObject({ code: 0, stdout: '1\n', stderr: '' });
  });
});

describeNeeding('on a terminal', { script: hasProgram('script') }, () => {
  test('bytes are described', async () => {
    const env = { NODE: process.execPath, PROGRAM: inject('program'), CONFIG: config, SHELL: '/bin/sh' };
    const line = '"$NODE" "$PROGRAM" tool Image --config "$CONFIG"';
    expect((await runProgram('script', ['-qec', line, '/dev/null'], { env })).stdout).toContain('[image/png, 7 bytes');
  });
});

describe('servers', () => {
  async function mockServer(handler) {
    const mock = createServer(handler);
    await new Promise((resolve) => mock.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => mock.close().closeAllConnections());
    return `127.0.0.1:${mock.address().port}`;
  }

  test.each(['http', 'sse'])('on a Unix socket, over %s', async (transport) => {
    const listen = `unix:${join(tempFolder(), 'mcp.sock')}`;
    await startAnyServer(config, { listen });
    expect((await runCli(['--server', listen, '--transport', transport, 'resource', 't://r/1'])).stdout).toBe('c1');
  });

  test('one that has only SSE is found without --transport', async () => {
    const { url } = await startAnyServer(config, { transport: 'sse' });
    expect((await runCli(['--server', new URL('/mcp', url).href, 'resource', 't://r/1'])).stdout).toBe('c1');
  });

  test('one that is not there', async () => {
    const { code, stderr } = await runCli(['list-tools', '--server', `unix:${join(tempFolder(), 'none.sock')}`]);
    expect(code).toBe(4);
    expect(stderr).toMatch(/^Cannot talk to unix:.*ENOENT.*\nStart the server.*\n$/);
  });

  test.each(['list-tools', 'approvals'])('%s says when a proxy cannot reach it', async (command) => {
    const address = await mockServer((_, response) => response.writeHead(502).end());
    const result = await runCli([command, '--server', address]);
    expect(result).toMatchObject({ code: 4, stderr: expect.stringContaining('A proxy answered') });
  });

  test.each([
    ['flag', () => ['--token', 'secret'], { SYSGATE_TOKEN: 'other' }],
    ['file', () => ['--token-file', join(tempFolder({ token: 'secret\n' }), 'token')], {}],
    ['variable', () => [], { SYSGATE_TOKEN: 'secret' }],
    ['flag, over SSE', () => ['--token', 'secret', '--transport', 'sse'], {}],
  ])('a token from a %s is sent, with the headers', async (_, flags, env) => {
    const seen = [];
    const address = await mockServer((request, response) => {
      seen.push(request.headers);
      response.writeHead(401).end();
    });
    const result = await runCli(['list-tools', '--server', address, '--header', 'X-Team: a b', ...flags()], { env });
    expect(seen[0]).toMatchObject({ authorization: 'Bearer secret', 'x-team': 'a b' });
    expect(result).toMatchObject({ code: 4, stderr: expect.stringContaining('SYSGATE_TOKEN') });
    expect(result.stderr).not.toContain('secret');
  });
});

test.each([
  ['auto', 'SIGTERM'],
  ['auto', 'SIGKILL'],
  ['sse', 'SIGTERM'],
])('over the transport %s, a server that gets %s during a call is told as a lost link', async (transport, signal) => {
  const doomed = await startServer(config);
  const file = join(tempFolder({ pid: '' }), 'pid');
  const finished = runCli(['--transport', transport, '--server', doomed.url, 'tool', 'Wait', '--file', file]);
  await expect.poll(() => readFileSync(file, 'utf8')).toMatch(/^\d+\n$/);
  await doomed.stop(signal);
  expect(await finished).toMatchObject({ code: 4, stderr: expect.stringMatching(/link to .* was lost/) });
});

test('a slow call through a server gives its result and exit code, and no handle', async () => {
  const tools = [{ name: 'Slow', description: 'A test.', command: 'sleep 0.5; echo slept; exit 3' }];
  const { url } = await startAnyServer(configFile({ tools, promoteAfterSeconds: 0.1 }));
  for (const transport of ['auto', 'sse']) {
    const { code, stderr } = await runCli(['--transport', transport, '--server', url, 'tool', 'Slow']);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/exit code 3.*slept/s)]);
  }
});
