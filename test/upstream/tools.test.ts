import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { InputNeeded } from '../../src/catalog/client-link.ts';
import { caller } from '../helpers/gateway.ts';
import { taskIdIn } from '../helpers/tasks.ts';
import { gatewayFor, scripted } from './servers.ts';

const open = { type: 'object', additionalProperties: true };
const writing = (name, inputSchema = open) => ({ name, inputSchema });
const reading = (name, inputSchema = open) => ({ name, inputSchema, annotations: { readOnlyHint: true } });
const text = (words) => ({ type: 'text', text: words });

/** A client that must be asked by ending its request. `answers` are by the start of a question's last line. */
function modernClient(answers) {
  return {
    supports: () => true,
    ask(questions, options) {
      const [[key, { params }]] = Object.entries(questions);
      const answer = Object.entries(answers).find(([words]) => params.message.includes(words))?.[1];
      if (!answer) throw new InputNeeded(questions, options);
      return { [key]: { action: 'accept', content: answer } };
    },
  };
}

test('names always have the prefix, fit model APIs, and never take one of ours', async () => {
  const long = 'x'.repeat(80);
  const server = scripted(
    {},
    [`${long}a`, `${long}b`, 'a.b', 'a_b', 'mine'].map((name) => reading(name)),
  );
  const { gateway, call } = await gatewayFor(
    { 'my docs': server.entry },
    { tools: [{ name: 'my-docs__mine', description: 'Ours.', command: 'echo ours' }] },
  );
  const names = gateway.listTools(caller).map(({ name }) => name);
  expect(names.filter((name) => !/^[\w-]{1,64}$/.test(name))).toEqual([]);
  expect(new Set(names).size).toBe(names.length);
  await call(names.findLast((name) => name.startsWith('my-docs__xxx')));
  expect(server.received('tools/call')).toMatchObject([{ name: `${long}b` }]);
  expect((await call('my-docs__mine')).text).toBe('ours');
});

test('confirm and tools choose what is asked for and served, and a mistyped name guards every change', async () => {
  const tools = [reading('get'), writing('put'), writing('drop')];
  const settings = { plain: {}, all: { confirm: true }, none: { confirm: false }, named: { confirm: ['named__drop'] } };
  const entries = Object.entries({ ...settings, typo: { confirm: ['dorp'], excludedTools: ['put'] } });
  const { gateway } = await gatewayFor(
    Object.fromEntries(
      entries.map(([name, own]) => [name, scripted({ tools: ['get', 'put', 'dr*'], ...own }, tools).entry]),
    ),
  );
  const served = gateway.catalog.tools.filter(({ name }) => name.includes('__'));
  expect(served.map(({ name, confirm }) => (confirm ? `${name}?` : name)).join(' ')).toBe(
    'plain__get plain__put? plain__drop? all__get? all__put? all__drop? none__get none__put none__drop ' +
      'named__get named__put named__drop? typo__get typo__drop?',
  );
});

test("arguments are checked by the tool's own schema, and a small model's are mended", async () => {
  const properties = {
    count: { type: 'integer', maximum: 5 },
    owner: { type: ['string', 'null'] },
    tags: { type: 'array', items: { type: 'string' } },
    word: { type: 'string', pattern: '^(a+)+$' },
    mail: { type: 'string', pattern: '^(?!\\.).+@' },
  };
  const server = scripted({}, [reading('find', { type: 'object', properties, required: ['count'] })]);
  const { call } = await gatewayFor({ s: server.entry });
  const sent = { count: '3', owner: null, tags: 'red', word: null, mail: 'a@b', toolCallId: 'x' };
  expect(JSON.parse((await call('s__find', sent)).text)).toEqual({ count: 3, owner: null, tags: ['red'], mail: 'a@b' });
  expect((await call('s__find', { count: 6 })).text).toContain('"count" must be <= 5');
  expect((await call('s__find', { coun: 1 })).text).toContain('There is no argument "coun". Did you mean "count"?');
  expect((await call('s__find', { count: 1, word: `${'a'.repeat(60)}!` })).text).toContain('must match pattern');
  expect(server.received('tools/call')).toHaveLength(1);
});

test('a result is bounded as a whole, masked on request, and cannot pass for a task', async () => {
  const outputSchema = { type: 'object' };
  const server = scripted({ mask: true }, [{ ...reading('typed'), outputSchema }]);
  const { call } = await gatewayFor({ s: server.entry }, { limits: { maxOutputBytes: 1024 } });
  const many = Array.from({ length: 500 }, (_, number) => `item ${number}`);
  const cut = await call('s__reply', { result: { content: many.map(text) } });
  expect(cut.text.length).toBeLessThan(1300);
  const [, id] = /ReadOutput with id "(\w+)"/.exec(cut.text);
  expect((await call('ReadOutput', { id, pattern: 'item 250' })).text).toContain('item 250');

  const dropped = await call('s__typed', {
    as: 'reply',
    result: { content: [text('ok')], structuredContent: { many } },
  });
  expect(dropped).toMatchObject({ isError: true, text: expect.stringContaining('the call succeeded, but') });
  expect(dropped.structuredContent).toBeUndefined();

  const result = { content: [text('DB_PASS=hunter2x')], structuredContent: { password: 'hunter2x' }, _meta: { a: 1 } };
  expect(await call('s__reply', { result })).toEqual({
    content: [text('DB_PASS=[secret]')],
    structuredContent: { password: '[secret]' },
    isError: false,
    text: 'DB_PASS=[secret]',
  });
});

test('a server gets only the secrets that it names, and a replaced one from its next call', async () => {
  const server = scripted({ secrets: ['MINE'], env: { HEADER: `key \${MINE}`, API_TOKEN: 'pasted-0123456789' } });
  const { call, config } = await gatewayFor(
    { s: server.entry },
    { secrets: { MINE: { file: 'mine' }, OTHER: { file: 'other' } } },
    { mine: 'mine-0123456789', other: 'other-0123456789' },
  );
  const env = JSON.parse((await call('s__env')).text);
  expect([env.MINE, env.HEADER, env.API_TOKEN, env.OTHER]).toEqual(['[secret]', 'key [secret]', '[secret]', undefined]);
  writeFileSync(join(dirname(config.file), 'mine'), 'mine-9876543210');
  await call('s__echo');
  expect(server.pids()).toHaveLength(2);
});

test('tool search finds and calls its tools', async () => {
  const server = scripted({}, [{ ...reading('forecast'), description: "Tomorrow's weather." }]);
  const { gateway, call } = await gatewayFor({ s: server.entry }, { deferLoading: true });
  expect(gateway.listTools(caller)).toHaveLength(2);
  expect((await call('linux_system_tool_search', { query: 'weather' })).text).toMatch(/^s__forecast: /);
  expect((await call('linux_system_tool_call', { name: 's__forecast', arguments: { a: 1 } })).text).toBe('{"a":1}');
});

test('a slow call becomes a task, and its cancellation reaches the server', async () => {
  const server = scripted();
  const { call } = await gatewayFor({ s: server.entry }, { promoteAfterSeconds: 0.05 });
  const taskID = taskIdIn((await call('s__hang')).text);
  await call('CancelTask', { taskID });
  await expect.poll(() => server.received('notifications/cancelled')).toHaveLength(1);
});

test('a client that comes back with an answer is not asked for approval again, and the call is sent once', async () => {
  const server = scripted({ confirm: true });
  const { call } = await gatewayFor({ s: server.entry }, { approvals: { via: ['client'] } });
  const approving = modernClient({ approval: { approve: true } });
  await expect(call('s__ask', {}, { client: approving })).rejects.toThrow(InputNeeded);
  const stranger = { caller: { name: 'stranger', roles: [] } };
  expect((await call('s__ask', {}, stranger)).text).toContain("needs a person's approval");
  expect((await call('s__ask', {}, { client: modernClient({ colour: { colour: 'red' } }) })).text).toContain('red');
  expect(server.received('tools/call')).toHaveLength(1);
});

test('a question is refused where its call cannot be told, or its client cannot answer', async () => {
  const server = scripted();
  const { call } = await gatewayFor({ s: server.entry });
  expect((await call('s__ask')).text).toContain('the client cannot answer elicitation/create');
  const leaving = new AbortController();
  const other = call('s__hang', {}, { caller: { name: 'other', roles: [] }, signal: leaving.signal });
  await expect.poll(() => server.received('tools/call')).toHaveLength(2);
  const client = modernClient({ colour: { colour: 'red' } });
  expect((await call('s__ask', {}, { client })).text).toContain('cannot tell which call');
  leaving.abort();
  await other;
  // The server may still be at work on the other's call.
  expect((await call('s__ask', {}, { client })).text).toContain('cannot tell which call');
});
