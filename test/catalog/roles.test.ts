import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { RateLimit } from '../../src/support/rate-limit.ts';
import { configFile, tempFolder } from '../helpers/files.ts';
import { callContext, openGateway } from '../helpers/gateway.ts';

const tool = (name) => ({ name, description: 'Shows a thing.', command: 'echo "ran for $SYSGATE_CALLER"' });
const choice = (values) => [{ name: 'which', enum: values }];
const viewer = { name: 'token:v', roles: ['viewer'] };

async function open(more = {}) {
  const spec = {
    tmpDir: tempFolder(),
    auth: 'none',
    roles: {
      viewer: {
        tools: ['get_*', 'Copy*'],
        resources: ['x://open*', 'x://files/pub/*', 'x://cat/pub/*'],
        prompts: ['open'],
      },
      runner: { tools: ['get_hidde?'] },
    },
    tools: [tool('get_open'), tool('set_hidden')],
    resources: [
      { uri: 'x://open', contentFile: 'open', intervalSeconds: 1 },
      { uri: 'x://hidden', content: 'hidden thing' },
      { uri: 'x://files', directory: 'files' },
      { uri: 'x://hidden/{which}', content: '{{which}}', parameters: choice(['hidden']) },
      { uri: 'x://cat/{+path}', command: 'cat {{path}}', parameters: [{ name: 'path', type: 'file', under: 'files' }] },
    ],
    prompts: ['open', 'hidden'].map((name) => ({ name, template: name, parameters: choice([name]) })),
    ...more,
  };
  const path = configFile(spec, { open: 'open thing', 'files/pub/a': 'public thing', 'files/hidden': 'hidden thing' });
  const opened = await openGateway(path);
  return { ...opened, spec, path, as: (name, args) => opened.call(name, args, { caller: viewer }) };
}

const context = callContext({ caller: viewer });

test('nothing that a role hides shows in any list, search or suggestion', async () => {
  const { gateway, as } = await open();
  const seen = JSON.stringify([
    gateway.listTools(viewer),
    gateway.listPrompts(viewer),
    gateway.listResourceTemplates(viewer),
    await gateway.listResources(context),
    await gateway.complete({ type: 'ref/resource', uri: 'x://hidden/{which}' }, { name: 'which', value: '' }, context),
    await as('ListResources'),
    await as('SearchResources', { query: 'thing' }),
    await as('linux_system_tool_search', { query: 'shows a thing' }),
    await as('linux_system_tool_search', {}),
    await as('linux_system_tool_call', { name: 'set_hiden' }),
    await as('GetResource', { resourceURI: 'x://hiden' }),
  ]);
  for (const shown of ['get_open', 'x://open', 'x://files/pub/a', 'TaskStatus']) expect(seen).toContain(shown);
  expect(seen).not.toMatch(/hidden|CreateFile/);
});

test('a hidden tool or prompt cannot be used on any route', async () => {
  const { gateway, as } = await open();
  expect((await as('linux_system_tool_call', { name: 'get_open' })).text).toBe('ran for token:v');
  await expect(as('set_hidden')).rejects.toThrow('There is no tool "set_hidden"');
  expect((await as('linux_system_tool_call', { name: 'set_hidden' })).text).toContain('There is no tool');
  await expect(gateway.getPrompt('hidden', { which: 'hidden' }, context)).rejects.toThrow('There is no prompt');
  await expect(
    gateway.complete({ type: 'ref/prompt', name: 'hidden' }, { name: 'which', value: '' }, context),
  ).rejects.toThrow('There is no prompt');
});

test.each([
  'x://hidden',
  'x://hidden/hidden',
  'x://files/hidden',
  'x://cat/pub/../hidden',
  'x://cat/pub/%2e%2e%2fhidden',
])('%s cannot be read, copied or watched', async (resourceURI) => {
  const { gateway, as } = await open();
  expect((await as('GetResource', { resourceURI: 'x://cat/pub/a' })).text).toBe('public thing');
  expect((await as('GetResource', { resourceURI })).text).toContain('There is no resource');
  expect((await as('CopyResourceToFile', { resourceURI, path: 'copy' })).text).toContain('There is no resource');
  await expect(gateway.readResource(resourceURI, context)).rejects.toThrow('There is no resource');
  await expect(gateway.watchResource(resourceURI, viewer, () => {})).rejects.toThrow('There is no resource');
});

test('a copied tree holds only what the caller may read', async () => {
  const { as, spec } = await open();
  await as('CopyResourceTree', { resourcePrefix: 'x://files', destinationPath: 'copy' });
  expect(readdirSync(join(spec.tmpDir, 'copy'), { recursive: true })).toEqual(['pub', 'pub/a']);
});

test('no role means nothing, and a local caller has everything', async () => {
  const { gateway } = await open();
  const names = (caller) => gateway.listTools(caller).map(({ name }) => name);
  expect(names({ name: 'jwt:x', roles: ['unknown', 'constructor'] })).toEqual([]);
  expect(names({ name: 'jwt:x', roles: ['runner'] })).toEqual([
    'ListPendingTasks',
    'TaskStatus',
    'CancelTask',
    'ReadOutput',
  ]);
  expect(names({ name: 'me', roles: [], via: 'local' })).toContain('set_hidden');
});

test('a subscriber whose grant is taken away hears no more', async () => {
  const { gateway, catalog, path } = await open();
  const [revoked, kept] = [vi.fn(), vi.fn()];
  const stops = [
    await gateway.watchResource('x://open', viewer, revoked),
    await gateway.watchResource('x://open', { name: 'me', roles: [], via: 'local' }, kept),
  ];
  gateway.replace({ ...catalog, roles: { viewer: {} } });
  writeFileSync(join(dirname(path), 'open'), 'changed');
  await expect.poll(() => kept.mock.calls.length).toBe(1);
  expect(revoked).not.toHaveBeenCalled();
  for (const stop of stops) stop();
});

test("the rate limit is each caller's own, and counts neither lists nor a tool's inner calls", async () => {
  const { gateway, as, call } = await open({ limits: { callsPerMinute: 2 } });
  for (let round = 0; round < 2; round++) {
    for (let list = 0; list < 50; list++) gateway.listTools(viewer);
    expect(
      (await as('linux_system_tool_call', { name: 'GetResource', arguments: { resourceURI: 'x://open' } })).text,
    ).toBe('open thing');
  }
  expect(await as('get_open')).toMatchObject({
    isError: true,
    text: expect.stringMatching(/limits.callsPerMinute.*Try again in \d+ s/),
  });
  await expect(gateway.readResource('x://open', context)).rejects.toThrow('Too many calls');
  expect((await call('get_open', {}, { caller: { ...viewer, name: 'token:other' } })).isError).toBe(false);
});

test('an allowance comes back evenly', () => {
  const limit = new RateLimit(7);
  expect(Array.from({ length: 8 }, () => limit.take('a', 0))).toEqual([0, 0, 0, 0, 0, 0, 0, 9]);
  expect([limit.take('a', 9000), limit.take('a', 9000)]).toEqual([0, 9]);
});

test('a stray percent sign in one value does not hide an escaped ".." in another', async () => {
  const resources = [{ uri: 'x://cat/{+folder}/-/{name}', content: '{{folder}}', parameters: ['folder', 'name'] }];
  const { gateway } = await open({ resources });
  const read = (folder) => gateway.readResource(`x://cat/${folder}/-/100%`, context);
  expect((await read('pub/a')).contents[0].text).toBe('pub/a');
  for (const folder of ['pub/%2e%2e/hidden', 'pub/a%2F..%2F..%2Fhidden']) {
    await expect(read(folder)).rejects.toThrow('There is no resource');
  }
});

test('a refused completion is recorded, and an answered one is not', async () => {
  const { gateway } = await open();
  const record = vi.spyOn(gateway.audit, 'record');
  const complete = (name) => gateway.complete({ type: 'ref/prompt', name }, { name: 'which', value: '' }, context);
  await complete('open');
  await expect(complete('hidden')).rejects.toThrow('There is no prompt');
  const message = expect.stringContaining('There is no prompt');
  expect(record.mock.calls).toEqual([
    [{ caller: viewer, kind: 'completion', name: 'hidden', outcome: 'refused', reason: 'forbidden', message }],
  ]);
});
