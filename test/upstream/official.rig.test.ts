// Servers that we did not write: the official everything and filesystem servers, and one on the Python SDK.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { runCli } from '../helpers/cli.ts';
import { configFile, projectRoot, tempFolder } from '../helpers/files.ts';
import { removeFolder } from '../helpers/live-folder.ts';
import { python } from '../helpers/python.ts';
import { connect, startServer } from '../helpers/server.ts';
import { describeNeeding, hasProgram } from '../helpers/suites.ts';
import { taskIdIn } from '../helpers/tasks.ts';
import { freePort } from '../rigs/sshd.js';
import { gatewayFor, official, textOf } from './servers.ts';

const tokenOf = (name) => name.repeat(16);
const as = (name) => ({ headers: { Authorization: `Bearer ${tokenOf(name)}` } });

describe("a block pasted from a client's config", () => {
  let folder, gateway;

  beforeAll(async () => {
    folder = realpathSync(mkdtempSync(join(tmpdir(), 'sysgate-test-')));
    const pasted = {
      filesystem: { command: 'node', args: [official('filesystem'), folder], autoApprove: [], disabled: false },
      everything: { type: 'stdio', command: 'node', args: [official('everything')], env: { COLOUR: 'green' } },
      modern: { command: 'node', args: [join(import.meta.dirname, 'modern-server.js')] },
    };
    const people = ['ops', 'lead', 'guest'];
    for (const name of people) writeFileSync(join(folder, `${name}.token`), tokenOf(name), { mode: 0o600 });
    const spec = {
      mcpServers: { ...pasted, everything: { ...pasted.everything, confirm: ['gzip-*'] } },
      approvals: { via: ['web'], secondPerson: true },
      console: true,
      auth: { tokens: people.map((name) => ({ name, roles: [name], tokenFile: `${name}.token` })) },
      roles: {
        ops: { tools: ['*'], resources: ['*'], prompts: ['*'], approve: ['*'] },
        lead: { approve: ['filesystem__*'], history: 'all' },
        guest: { tools: ['everything__echo'], resources: ['mcp://everything/demo://resource/dynamic/*'] },
      },
    };
    writeFileSync(join(folder, 'sysgate.yaml'), JSON.stringify({ spec }));
    gateway = await startServer(join(folder, 'sysgate.yaml'), { env: { NOT_FOR_SERVERS: 'x' } });
    const client = await connect('http-2025', gateway, as('ops'));
    const served = async () => new Set((await client.listTools()).tools.map(({ name }) => name.split('__')[0]));
    // On a busy machine they may take longer than a list waits.
    while (!Object.keys(pasted).every(Set.prototype.has, await served()))
      await new Promise((go) => setTimeout(go, 200));
    await client.close();
    return () => gateway.stop().then(() => removeFolder(folder));
  });

  async function clientOf(kind, name = 'ops', options = {}) {
    const client = await connect(kind, gateway, { ...as(name), ...options });
    return { client, call: (tool, args = {}) => client.callTool({ name: tool, arguments: args }) };
  }

  test.each(['http-2026', 'http-2025', 'old-http', 'sse'])(
    'gives %s schemas, images and structure unchanged',
    async (kind) => {
      const { client, call } = await clientOf(kind);
      const { tools } = await client.listTools();
      expect(tools.find(({ name }) => name === 'filesystem__edit_file')).toMatchObject({
        inputSchema: { properties: { edits: { items: { required: ['oldText', 'newText'] } } } },
        annotations: { readOnlyHint: false },
      });
      expect(textOf(await call('everything__get-sum', { a: '2', b: 3 }))).toBe('The sum of 2 and 3 is 5.');
      const { MCP_TINY_IMAGE } = await import(join(dirname(official('everything')), 'tools/get-tiny-image.js'));
      expect((await call('everything__get-tiny-image')).content).toContainEqual({
        type: 'image',
        mimeType: 'image/png',
        data: MCP_TINY_IMAGE,
      });
      const weather = await call('everything__get-structured-content', { location: 'Chicago' });
      expect(weather.structuredContent).toEqual(JSON.parse(textOf(weather)));
    },
  );

  test('a write waits for a second person, and is in the history', async () => {
    const { call } = await clientOf('http-2025');
    const path = join(folder, 'note.txt');
    expect(textOf(await call('filesystem__edit_file', { path, edits: [{ oldText: 'a' }] }))).toContain(
      `"edits/0" must have required property 'newText'`,
    );
    const id = taskIdIn(textOf(await call('filesystem__write_file', { path, content: 'hello' })));
    const server = (name) => ['--server', gateway.url, '--token', tokenOf(name)];
    expect((await runCli(['approve', id, ...server('ops')])).code).not.toBe(0);
    expect(existsSync(path)).toBe(false);
    expect((await runCli(['approve', id, ...server('lead')])).code).toBe(0);
    expect(textOf(await call('TaskStatus', { taskID: id, waitSeconds: 30 }))).toContain('Successfully wrote');
    expect(readFileSync(path, 'utf8')).toBe('hello');
    expect(JSON.parse((await runCli(['history', id, '--json', ...server('lead')])).stdout)).toMatchObject({
      name: 'filesystem__write_file',
      arguments: { path, content: 'hello' },
      outcome: 'ok',
      approval: { approver: 'token:lead' },
    });
  });

  test('a long file is cut in the text and in the structure, and ReadOutput has all of it', async () => {
    const { client, call } = await clientOf('old-http');
    // From now on this client checks each result against its tool's output schema.
    await client.listTools();
    const path = join(folder, 'long.txt');
    writeFileSync(path, Array.from({ length: 50_000 }, (_, number) => `line ${number}`).join('\n'));
    const result = await call('filesystem__read_text_file', { path });
    expect([result.isError ?? false, JSON.stringify(result).length < 120_000]).toEqual([false, true]);
    const [, id] = /ReadOutput with id "(\w+)"/.exec(result.structuredContent.content);
    expect(textOf(await call('ReadOutput', { id, pattern: '^line 25000$' }))).toContain('line 25000');
  });

  test("it cannot hand a caller another's token", async () => {
    const { call } = await clientOf('http-2025');
    const result = await call('filesystem__read_text_file', { path: join(folder, 'lead.token') });
    expect([textOf(result), result.structuredContent]).toEqual(['[secret]', { content: '[secret]' }]);
  });

  test('the server gets a clean environment', async () => {
    const env = JSON.parse(textOf(await (await clientOf('http-2026')).call('everything__get-env')));
    const allowed = ['COLOUR', 'HOME', 'LANG', 'LOGNAME', 'PATH', 'PWD', 'SHLVL', 'USER', '_'];
    expect([env.COLOUR, Object.keys(env).filter((name) => !allowed.includes(name))]).toEqual(['green', []]);
  });

  test('resources, links and prompts come through, under roles', async () => {
    const { client, call } = await clientOf('http-2026');
    const [listed] = (await client.listResources()).resources;
    expect(listed.uri).toMatch(/^mcp:\/\/everything\/demo:\/\/resource\/static\//);
    expect((await client.readResource(listed)).contents[0].text).toContain('Everything Server');
    const { content } = await call('everything__get-resource-links', { count: 2 });
    const { uri } = content.findLast(({ type }) => type === 'resource_link');
    const prompt = { name: 'everything__args-prompt', arguments: { city: 'Oslo' } };
    expect((await client.getPrompt(prompt)).messages[0].content.text).toContain('Oslo');

    const guest = (await clientOf('http-2025', 'guest')).client;
    const names = (await guest.listTools()).tools.map(({ name }) => name);
    expect(names.filter((name) => name.includes('__'))).toEqual(['everything__echo']);
    expect((await guest.readResource({ uri })).contents[0].text).toContain('Resource 2');
    await expect(guest.readResource(listed)).rejects.toThrow('There is no resource');
    await expect(guest.getPrompt(prompt)).rejects.toThrow('There is no prompt');
  });

  test('progress reaches the client', async () => {
    const { client } = await clientOf('http-2025');
    const updates = [];
    const name = 'everything__trigger-long-running-operation';
    await client.callTool(
      { name, arguments: { duration: 0.3, steps: 3 } },
      { onprogress: (update) => updates.push(update) },
    );
    expect(updates.slice(0, 2)).toMatchObject([1, 2].map((progress) => ({ progress, total: 3 })));
  });

  test.each(['http-2026', 'http-2025'])('servers of both eras put their questions to %s', async (kind) => {
    const asked = [];
    function prepare(client) {
      client.setRequestHandler('elicitation/create', ({ params }) => {
        asked.push(params.message.split('\n')[0]);
        return { action: 'accept', content: { name: 'Ada' } };
      });
      client.setRequestHandler('sampling/createMessage', () => ({
        model: 'test',
        role: 'assistant',
        content: { type: 'text', text: 'a sampled answer' },
      }));
    }
    const { call } = await clientOf(kind, 'ops', { capabilities: { elicitation: {}, sampling: {} }, prepare });
    expect(textOf(await call('everything__trigger-elicitation-request'))).toContain('Name: Ada');
    expect(textOf(await call('modern__greet'))).toBe('Hello, Ada');
    expect(textOf(await call('everything__trigger-sampling-request', { prompt: 'x' }))).toContain('a sampled answer');
    expect(asked).toEqual(['The MCP server "everything" asks:', 'The MCP server "modern" asks:']);
  });
});

async function everythingOver(transport, port) {
  const args = ['--import', join(import.meta.dirname, 'loopback-only.js'), official('everything'), transport];
  const child = spawn(process.execPath, args, { env: { PORT: port }, stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await new Promise((resolve) => child.stderr.on('data', (text) => /on port/.test(text) && resolve()));
  return () => child.kill('SIGKILL') && once(child, 'exit');
}

test.each([
  ['streamableHttp', 'mcp'],
  ['sse', 'sse'],
])('a server over %s is used, lost in the middle of a call, and found again', async (transport, path) => {
  const port = await freePort();
  const kill = await everythingOver(transport, port);
  const { call } = await gatewayFor({ far: { url: `http://127.0.0.1:${port}/${path}` } });
  expect((await call('far__echo', { message: 'hi' })).text).toBe('Echo: hi');
  let killed;
  const progress = () => (killed ??= kill());
  const lost = await call('far__trigger-long-running-operation', { duration: 30, steps: 300 }, { progress });
  expect(lost.text).toMatch(/^The outcome is not known/);
  await killed;
  expect((await call('far__echo', { message: 'hi' })).text).toMatch(/^Nothing was run.*ECONNREFUSED/);
  const killAgain = await everythingOver(transport, port);
  expect((await call('far__echo', { message: 'back' })).text).toBe('Echo: back');
  // A restart between two calls costs neither of them.
  await killAgain();
  await everythingOver(transport, port);
  expect((await call('far__echo', { message: 'again' })).text).toBe('Echo: again');
});

test("a 2026 server over HTTP gets the entry's token, which is masked", async () => {
  const token = 'far-0123456789abcdef0123456789abcdef';
  const tools = [
    {
      name: 'Show',
      description: 'Shows.',
      command: `echo ${token.slice(0, 3)}""${token.slice(3)} shown`,
      readOnly: true,
    },
  ];
  const auth = { tokens: [{ name: 'near', tokenFile: 'token' }] };
  const far = await startServer(configFile({ tools, auth }, { token }));
  const headers = { Authorization: `Bearer \${FAR}` };
  const { call, servers } = await gatewayFor(
    { far: { url: far.url, secrets: ['FAR'], headers }, stranger: { url: far.url } },
    { secrets: { FAR: { file: 'token' } } },
    { token },
  );
  expect((await call('far__Show')).text).toBe('[secret] shown');
  expect(servers.statuses[1]).toMatchObject({
    state: 'failed',
    lastError: { message: expect.stringContaining('HTTP 401') },
  });
});

describeNeeding(
  'a server on the Python SDK',
  { "conda-forge's mcp, with its command on the PATH": Boolean(python) },
  () => {
    test('takes nested arguments and null, and serves its template', async () => {
      const { gateway, call, read } = await gatewayFor({
        py: { command: python, args: ['-B', join(import.meta.dirname, 'python-server.py')] },
      });
      await expect.poll(() => gateway.catalog.tools.map(({ name }) => name)).toContain('py__total');
      const items = [{ price: 20, count: 2 }];
      expect((await call('py__total', { items })).structuredContent).toEqual({ result: 30 });
      expect((await call('py__total', { items: JSON.stringify(items), discount: null })).text).toBe('40.0');
      expect((await call('py__total', { items: [{ price: 'much' }] })).text).toContain(
        '"items/0/price" must be number',
      );
      expect((await read('mcp://py/notes://tea')).text).toBe('Note on tea');
    });
  },
);

describeNeeding('a server with a profile', { bubblewrap: hasProgram('bwrap') }, () => {
  test('pointed at /, reaches only what the profile allows', async () => {
    const folder = tempFolder({ 'open/a': 'a', 'open/private/key': 'key' });
    // `cwd` keeps the server's code in sight, should the checkout be in /tmp.
    const program = { command: process.execPath, args: [official('filesystem'), '/'], cwd: projectRoot };
    const { gateway, call } = await gatewayFor(
      { fs: { ...program, profile: 'narrow', confirm: false } },
      { profiles: { narrow: { write: [join(folder, 'open')], hide: [join(folder, 'open/private')] } } },
    );
    await expect.poll(() => gateway.catalog.tools.map(({ name }) => name)).toContain('fs__write_file');
    await call('fs__write_file', { path: join(folder, 'open/b'), content: 'b' });
    expect(readFileSync(join(folder, 'open/b'), 'utf8')).toBe('b');
    expect((await call('fs__read_text_file', { path: join(folder, 'open/private/key') })).isError).toBe(true);
    const outside = join(dirname(official('filesystem')), 'planted');
    onTestFinished(() => rmSync(outside, { force: true }));
    expect((await call('fs__write_file', { path: outside, content: 'x' })).text).toMatch(/EROFS.*Note from sysgate/s);
  });
});
