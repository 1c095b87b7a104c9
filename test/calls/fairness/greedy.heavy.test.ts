// One greedy caller beside a polite one, with the default limits. The greedy work never ends by itself, so the polite
// caller's answer shows that it did not have to wait. The soak measures how long it takes.
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { connect as connectSocket } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_LIMITS as limits } from '../../../src/config/limits.ts';
import { expectModestPeak, MiB, times, tool } from '../../app/limits/rig.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { connect, startServer } from '../../helpers/server.ts';
import { taskIdIn, textCalls } from '../../helpers/tasks.ts';
import { as, sessionOf, tokenOf } from '../../server/auth/rig.ts';
import { open, rpc, send } from '../../server/http/rig.ts';

const here = { workingDir: '.' };
const TOOLS = [
  tool('Hello', 'echo hello'),
  tool('Hang', 'echo >> started; exec sleep 300', { ...here, timeoutSeconds: 300 }),
  tool('Job', 'echo done', { async: true }),
  tool('Count', 'wc -c', { stdin: '{{text}}', parameters: ['text'] }),
  tool('Guarded', 'echo {{word}}', { confirm: true, parameters: ['word'] }),
  tool('Write', 'true {{path}}', { parameters: [{ name: 'path', type: 'path', under: '.' }] }),
];

async function twoCallers(spec = {}) {
  const auth = { tokens: [tokenOf('greedy'), tokenOf('polite')] };
  const config = configFile({ tools: TOOLS, auth, stateDir: 'state', audit: { file: 'audit.jsonl' }, ...spec });
  const server = await startServer(config);
  const { url } = server;
  const headers = await sessionOf(url, as('greedy'));
  const path = (name) => resolve(dirname(config), name);
  const politeClient = async () => textCalls(await connect('http-2025', url, { headers: as('polite') }));
  let nextId = 1;
  const message = (method, params) => rpc(nextId++, method, params);
  return {
    ...{ server, url, path, headers, message, politeClient },
    call: (name, args = {}, more = {}) => message('tools/call', { name, arguments: args, ...more }),
    greedy: async (body) => (await send(url, { body, headers })).text,
    linesIn: (name) => (existsSync(path(name)) ? readFileSync(path(name), 'utf8').split('\n').slice(0, -1) : []),
    async expectPoliteServed() {
      expect(await (await politeClient())('Hello')).toBe('hello');
      expect((await send(new URL('/healthz', url))).status).toBe(200);
      expectModestPeak(server.pid);
    },
  };
}

const bytesIn = (folder) =>
  readdirSync(folder, { recursive: true }).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

async function openSocket(url) {
  const socket = connectSocket(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket;
}

test('tasks with huge arguments are stored small, and listed many times over', async () => {
  const { greedy, call, message, path, expectPoliteServed } = await twoCallers();
  const text = 'x'.repeat(4_000_000);
  for (let count = 0; count < 20; count++)
    expect(await greedy(call('Count', { text }, { task: {} }))).toContain('taskId');
  const listed = await greedy(times(100, () => message('resources/list')));
  expect(listed.match(/"uri":"sysgate:\/\/tasks\//g)).toHaveLength(2000);
  expect(bytesIn(path('state'))).toBeLessThan(MiB);
  await expectPoliteServed();
});

test('a batch of slow calls that takes every turn and every place in the queue', async () => {
  const { url, headers, greedy, call, linesIn, expectPoliteServed } = await twoCallers();
  await open(url, { body: times(80, () => call('Hang')), headers });
  await expect.poll(() => linesIn('started').length).toBe(limits.maxConcurrentCommands);
  expect(await greedy(call('Hello'))).toContain('The server is busy');
  await expectPoliteServed();
});

test('unanswered approvals cost nobody else a result, a task or an approval', async () => {
  const { greedy, call, politeClient } = await twoCallers();
  const polite = await politeClient();
  const unread = taskIdIn(await polite('Job'));
  await expect.poll(() => polite('ListPendingTasks')).toContain('completed');
  for (let word = 0; word < 20; word++) expect(await greedy(call('Guarded', { word }))).toContain('Status: pending');
  expect(await greedy(call('Guarded', { word: 'more' }))).toContain('All 20 task slots');
  expect(await polite('Guarded', { word: 'mine' })).toContain('Status: pending');
  expect(await polite('TaskStatus', { taskID: taskIdIn(await polite('Job')), waitSeconds: 40 })).toMatch(/done$/);
  expect(await polite('TaskStatus', { taskID: unread })).toMatch(/^Status: completed.*done$/s);
});

test('subscriptions run no command once their client has left, and go on when it is back', async () => {
  const tmpDir = tempFolder();
  const reading = (name) => ({
    uri: `r://${name}/{n}`,
    command: `echo {{n}} >> ${tmpDir}/${name}`,
    intervalSeconds: 1,
  });
  const resources = ['left', 'clock'].map((name) => ({
    ...reading(name),
    parameters: [{ name: 'n', type: 'integer' }],
  }));
  const { url, message, linesIn, expectPoliteServed } = await twoCallers({ resources });
  const subscribe = (headers, uris) =>
    send(url, { body: uris.map((uri) => message('resources/subscribe', { uri })), headers });
  let session;
  for (let batch = 0; batch < 6; batch++) {
    session = await sessionOf(url, as('greedy'));
    await subscribe(
      session,
      times(90, (index) => `r://left/${batch * 90 + index}`),
    );
  }
  // A subscriber who stays shows that several rounds have gone by.
  const staying = await sessionOf(url, as('polite'));
  await open(url, { headers: staying });
  await subscribe(staying, ['r://clock/1']);
  await expect.poll(() => linesIn(`${tmpDir}/clock`).length).toBeGreaterThan(2);
  expect(linesIn(`${tmpDir}/left`)).toHaveLength(540);
  await open(url, { headers: session });
  await expect.poll(() => linesIn(`${tmpDir}/left`).length).toBeGreaterThan(540);
  await expectPoliteServed();
});

test.each([
  ['silent', ''],
  ['that ask without a token', 'GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n'],
  [
    'that one caller keeps open',
    `PUT /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: ${as('greedy').authorization}\r\n\r\n`,
  ],
])('more connections than the limit, %s', async (_name, request) => {
  const { url, expectPoliteServed } = await twoCallers();
  let closed = 0;
  async function hold() {
    const socket = (await openSocket(url)).on('close', () => closed++).resume();
    if (request && socket.write(request)) await once(socket, 'data');
  }
  for (let count = 0; count < 2010; count += 67) await Promise.all(times(67, hold));
  await expect.poll(() => closed).toBeGreaterThanOrEqual(10);
  await expectPoliteServed();
});

test('large bodies that are never finished', async () => {
  const { url, politeClient, expectPoliteServed } = await twoCallers();
  const head = [
    'POST /mcp HTTP/1.1',
    'Host: localhost',
    `Authorization: ${as('greedy').authorization}`,
    'Content-Type: application/json',
    'Content-Length: 4000001',
  ];
  const body = Buffer.alloc(4_000_000, ' ');
  let taken = 0;
  for (let count = 0; count < 200; count++) {
    const socket = await openSocket(url);
    socket.write(`${head.join('\r\n')}\r\n\r\n`);
    socket.write(body, () => taken++);
  }
  await expect.poll(() => taken).toBeGreaterThanOrEqual(16);
  expect(await (await politeClient())('Count', { text: 'x'.repeat(3_000_000) })).toBe('3000000');
  await expectPoliteServed();
});

test("a flood of refused calls adds little to the audit file, and hides nobody else's refusal", async () => {
  const { greedy, call, path, linesIn, politeClient, expectPoliteServed } = await twoCallers();
  const args = Object.fromEntries(times(50, (index) => [`${index}`.padEnd(600, 'n'), 1]));
  for (let batch = 0; batch < 20; batch++) await greedy(times(100, () => call('Hello', args)));
  await (await politeClient())('Hello', { wrong: 1 });
  const lines = () => linesIn('audit.jsonl').map((line) => JSON.parse(line));
  expect(lines().at(-1)).toMatchObject({
    caller: 'token:polite',
    outcome: 'refused',
    arguments: { wrong: '[secret]' },
  });
  expect(statSync(path('audit.jsonl')).size).toBeLessThan(4 * MiB);
  await expect.poll(() => greedy(call('Missing')).then(() => lines().some(({ omitted }) => omitted > 0))).toBe(true);
  await expectPoliteServed();
});

test('native tasks keep to maxConcurrentCommands', async () => {
  const { greedy, call, message, linesIn, expectPoliteServed } = await twoCallers({
    limits: { maxConcurrentCommands: 1 },
  });
  const ids = [];
  for (let count = 0; count < 20; count++)
    ids.push(/"taskId":"(\w+)"/.exec(await greedy(call('Hang', {}, { task: {} })))[1]);
  await expectPoliteServed();
  expect(linesIn('started')).toHaveLength(1);
  await greedy(message('tasks/cancel', { taskId: ids.shift() }));
  await expect.poll(() => linesIn('started').length).toBe(2);
  for (const taskId of ids.reverse()) expect(await greedy(message('tasks/cancel', { taskId }))).toContain('cancelled');
});

test('a huge URI is refused before any template sees it, and a long path is checked', async () => {
  const resources = [{ uri: 'r://{a}/{+b}', content: '{{a}}', parameters: ['a', 'b'] }];
  const { greedy, call, message, path, expectPoliteServed } = await twoCallers({ resources });
  const read = (length) => greedy(message('resources/read', { uri: 'r://a/'.padEnd(length, 'b') }));
  expect(await read(8192)).toContain('"text":"a"');
  for (const length of [8193, 4_000_000]) expect(await read(length)).toContain('at most 8192 characters');
  mkdirSync(path('a/a/a'), { recursive: true });
  const answers = await greedy(times(20, () => call('Write', { path: 'a/'.repeat(1950) })));
  expect(answers.match(/"result"/g)).toHaveLength(20);
  expect(answers).not.toContain('"isError":true');
  await expectPoliteServed();
});
