import { appendFileSync, closeSync, existsSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { configFile } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { taskIdIn } from '../../helpers/tasks.ts';
import { as, serve, statusOf, tokenOf, whoAmI } from '../../server/auth/rig.ts';

const read = { name: 'Read', command: 'echo read', readOnly: true };
const look = { name: 'Look', command: 'echo looked', readOnly: true };
const write = { name: 'Write', command: 'touch written', workingDir: '.' };
const yamlOf = (spec) => stringify({ spec }, { aliasDuplicateObjects: false });
const REFUSED = /^Nothing was run: the gateway's config has an error at \S*sysgate\.yaml:\d+:\d+\./;

const TYPOS = {
  'an unknown key': (text) => `${text}  verbos: true\n`,
  'a bracket that is not closed': (text) => `${text}  verbose: [\n`,
  'a tab': (text) => `${text}\tverbose: true\n`,
};

/** `save` gives the log's verdict on a new text. */
async function running(spec) {
  const file = configFile(yamlOf(spec));
  const opened = await openGateway(file);
  const verdicts = () => opened.logs.filter(({ message }) => /^(Not reloaded|Reloaded)/.test(message));
  async function save(text) {
    const before = verdicts().length;
    writeFileSync(file, text);
    opened.live.requestReload();
    await expect.poll(() => verdicts().length).toBeGreaterThan(before);
    return verdicts().at(-1).message;
  }
  const path = (name) => join(dirname(file), name);
  return { ...opened, save, path, text: async (...call) => (await opened.call(...call)).text };
}

test.each(Object.keys(TYPOS))('beside %s, only unchanged read-only tools run, until it is mended', async (typo) => {
  const spec = { tools: [read, look, { ...look, name: 'Gone' }, write] };
  const { save, text, path } = await running(spec);
  await save(TYPOS[typo](yamlOf({ tools: [read, { ...look, confirm: true }, write] })));
  expect(await text('Read')).toBe('read');
  for (const name of ['Look', 'Gone', 'Write']) expect(await text(name), name).toMatch(REFUSED);
  expect(await text('linux_system_tool_call', { name: 'Write' })).toMatch(REFUSED);
  expect(existsSync(path('written'))).toBe(false);

  expect(await save(yamlOf(spec))).toBe('Reloaded');
  await text('Write');
  expect([await text('Look'), existsSync(path('written'))]).toEqual(['looked', true]);
});

test('a mistyped guard on a read-only tool, and a removed resource, are not passed over', async () => {
  const resources = [{ uri: 'test://note', content: 'private' }];
  const { save, text, read: readResource } = await running({ tools: [read, look], resources });
  await save(yamlOf({ tools: [read, { ...look, confrim: true }], resources }));
  expect([await text('Look'), (await readResource('test://note')).text]).toEqual([
    expect.stringMatching(REFUSED),
    'private',
  ]);
  await save(yamlOf({ tools: [read, look], verbos: true }));
  await expect(readResource('test://note')).rejects.toThrow(REFUSED);
});

test('a running task goes on, and can be followed', async () => {
  const job = { name: 'Job', command: 'until [ -e go ]; do sleep 0.05; done; echo done', workingDir: '.', async: true };
  const { save, text, path } = await running({ tools: [job] });
  const taskID = taskIdIn(await text('Job'));
  await save('spec: [');
  writeFileSync(path('go'), '');
  expect(await text('TaskStatus', { taskID, waitSeconds: 20 })).toMatch(/completed.*done/s);
});

test('a config that is cut short just before "confirm" is not served, even on request', async () => {
  const spec = { tools: [read, { ...write, confirm: true }] };
  const { save, text, path } = await running(spec);
  const cut = yamlOf(spec).replace(/ *confirm: true\n$/, '');
  expect(await save(cut)).toMatch(/^Not reloaded.*as if cut short.*confirm.*"# end"/);
  expect([await text('Write'), await text('Read')]).toEqual([expect.stringMatching(REFUSED), 'read']);
  expect(existsSync(path('written'))).toBe(false);
  expect(await save(`${cut}# end\n`)).toBe('Reloaded');
  await text('Write');
  expect(existsSync(path('written'))).toBe(true);
});

test('a new tool at the end of a file that looks unfinished is not served until the file is whole', async () => {
  const { live, logs, text, path } = await running({ tools: [read] });
  const lastVerdict = () => logs.findLast(({ message }) => /^(Not reloaded|Reloaded)/.test(message))?.message;
  const verdict = () => expect.poll(lastVerdict, { timeout: 30_000 });
  live.watch();
  appendFileSync(path('sysgate.yaml'), '    - name: Wipe\n      command: echo /var');
  await verdict().toContain('"Wipe", which may be cut short: its last line has no line break');
  await expect(text('Wipe')).rejects.toThrow();

  const descriptor = openSync(path('sysgate.yaml'), 'a');
  writeSync(descriptor, '/cache\n');
  await verdict().toContain(`process ${process.pid} is still writing it`);
  closeSync(descriptor);
  await verdict().toBe('Reloaded');
  expect(await text('Wipe')).toBe('/var/cache');
});

test('a waiting call cannot be approved meanwhile: it goes on waiting, and a yes that gets by runs nothing', async () => {
  const spec = { tools: [{ ...write, confirm: true }], approvals: { via: ['cli'] } };
  const { save, text, path, pending, registry } = await running(spec);
  const taskID = taskIdIn(await text('Write'));
  await save(yamlOf({ ...spec, verbos: true }));
  const call = await pending.queue.find(taskID);
  await expect(pending.queue.answer(call, { name: 'lead', channel: 'cli' }, 'approved')).rejects.toThrow(REFUSED);
  await registry.stores.approvals.answer(call, { verdict: 'approved', approver: 'lead', channel: 'cli' });
  expect(await text('TaskStatus', { taskID, waitSeconds: 20 })).toContain('config has an error at');
  expect(existsSync(path('written'))).toBe(false);
});

// Nothing connects: a dry run names the hosts that a call would reach.
test('a host that is taken from a role beside a typo is out of reach, and so is one that has left its group', async () => {
  const hosts = { web1: { groups: ['web'] }, web2: { groups: ['web'] } };
  const spec = (granted) => ({
    hosts,
    tools: [{ ...read, hosts: ['web'] }],
    auth: { tokens: [tokenOf('ci', ['ops'])] },
    roles: { ops: { tools: ['*'], hosts: granted } },
  });
  const { save, gateway } = await running(spec(['web1', 'web2']));
  const preview = (host) => gateway.previewTool('Read', { host }, { name: 'token:ci', roles: ['ops'], via: 'token' });
  expect(await preview('web2')).toContain('web2');
  await save(yamlOf({ ...spec(['web1']), verbos: true }));
  await expect(preview('web2')).rejects.toThrow(/"web2"/);
  expect(await preview('web')).toMatch(/^(?!.*web2).*web1/s);
  await save(yamlOf({ ...spec(['web1']), hosts: { ...hosts, web1: {} }, verbos: true }));
  await expect(preview('web1')).rejects.toThrow(REFUSED);
});

const auth = { tokens: [tokenOf('kept', ['all'])] };
const roles = { all: { tools: ['*'] } };

test.each([
  ['the file cannot be made out', { auth, roles }, 'spec: ['],
  ['"auth" is mistyped', { auth, roles }, yamlOf({ tools: [read], aut: auth, roles })],
  ['"tokens" is mistyped', { auth, roles }, yamlOf({ tools: [read], auth: { tokns: auth.tokens }, roles })],
  ['"roles" is mistyped', { auth, roles }, yamlOf({ tools: [read], auth, rols: roles })],
  ['"auth" is new', { auth: 'none' }, yamlOf({ tools: [read], auth, roles, verbos: true })],
  ['"roles" is new', { auth: { tokens: [tokenOf('kept')] } }, yamlOf({ tools: [read], auth, roles, verbos: true })],
])('when %s, only a local caller is served', async (_, access, broken) => {
  const { save, text } = await running({ tools: [read], ...access });
  await save(broken);
  const by = (via) => text('Read', {}, { caller: { name: 'token:kept', roles: ['all'], via } });
  expect([await by('token'), await by('local')]).toEqual([expect.stringMatching(REFUSED), 'read']);
});

test('a token that is removed beside a typo of any kind is refused, and another still reads', async () => {
  const tools = [{ name: 'Who', command: 'echo "$SYSGATE_CALLER"', readOnly: true }];
  const names = Object.keys(TYPOS).map((_, index) => `ci${index}`);
  const spec = () => ({ tools, roles, auth: { tokens: [...names, 'kept'].map((name) => tokenOf(name, ['all'])) } });
  const { url, config } = await serve(spec());
  for (const addTypo of Object.values(TYPOS)) {
    const removed = names.shift();
    expect(await statusOf(url, as(removed))).toBe(200);
    writeFileSync(config, addTypo(yamlOf(spec())));
    await expect.poll(() => statusOf(url, as(removed))).toBe(401);
    expect(await whoAmI(url, as('kept'))).toBe('token:kept');
  }
});
