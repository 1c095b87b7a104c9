import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { configFile, tempFolder } from '../helpers/files.ts';
import { toolWith } from '../helpers/gateway.ts';

const echo = (parameter) => toolWith({ command: "printf '%s\\n' {{x}}", parameters: [{ name: 'x', ...parameter }] });

test.each([
  [
    'ip',
    ['192.0.2.1', '::1', '2001:db8::192.0.2.1'],
    ['', '256.0.0.1', '010.0.0.1', '192.0.2.0/24', 'fe80::1%a', 'web', '::1\n'],
  ],
  [
    'host',
    ['web-01', 'example.test.', '_srv.example.test', '1a.test', '192.0.2.1', '::1'],
    [
      '',
      '.',
      '-oX',
      'a-.test',
      'a..test',
      'ops@web',
      'web:22',
      'a b',
      'web\n',
      '127.1',
      '0x7f',
      `${'a'.repeat(64)}.test`,
    ],
  ],
  [
    'unit',
    ['nginx', 'backup.timer', 'getty@tty1.service', 'srv-a\\x2db.mount'],
    ['', 'ssh*', '/etc/a.service', 'a b', 'a;b', 'a\n'],
  ],
])('the type %s', async (type, good, bad) => {
  const call = await echo({ type });
  for (const x of good) expect((await call({ x })).text).toBe(x);
  for (const x of bad) expect((await call({ x })).text, x).toContain('"x" must be');
});

test('a date is converted where it can mean only one day', async () => {
  const call = await echo({ type: 'date' });
  const spellings = [
    '2027-03-25',
    '2027/3/25',
    '20270325',
    '25.03.2027',
    '3/25/2027',
    '25 Mar 2027',
    'March 25th, 2027',
  ];
  for (const x of [...spellings, '2027-03-25T00:00:00Z']) expect((await call({ x })).text, x).toBe('2027-03-25');
  for (const x of ['03/04/2027', '2027-02-29', '27-03-25', 'tomorrow', '2027-03', '2027-03-25T23:00:00-08:00', ''])
    expect((await call({ x })).text, x).toContain('"x" must be a date as YYYY-MM-DD');
});

test('{{#if n}} takes 0 for a value', async () => {
  const parameters = [{ name: 'n', type: 'integer', required: false }];
  const call = await toolWith({ command: 'echo keep {{#if n}}{{n}}{{else}}all{{/if}}', parameters });
  expect((await call({ n: 0 })).text).toBe('keep 0');
  expect((await call({})).text).toBe('keep all');
});

test.each(['path', 'directory'])('only a readOnly tool gets the folder of "under" as a %s', async (type) => {
  const top = tempFolder({ 'sites/a/index': '' });
  const under = join(top, 'sites');
  symlinkSync('..', join(under, 'a/up'));
  const parameters = [{ name: 'dir', type, under }];
  const remove = await toolWith({ command: 'rm -rf -- {{dir}}', parameters });
  for (const dir of ['.', './', 'a/..', 'a/up', under, `${under}/`])
    expect((await remove({ dir })).text, dir).toContain('must name something inside the folder');
  const list = await toolWith({ command: 'ls -- {{dir}}', parameters, readOnly: true });
  expect((await list({ dir: '.' })).text).toBe('a');
  await remove({ dir: 'a' });
  expect(readdirSync(under)).toEqual([]);
});

test('maxItems bounds an array', async () => {
  const call = await echo({ type: 'array', items: 'ip', maxItems: 2 });
  expect((await call({ x: ['::1', '::2'] })).text).toBe('::1\n::2');
  expect((await call({ x: ['::1', '::2', '::3'] })).text).toContain('"x" must have at most 2 items');
});

test.each([
  [{ maxItems: 2 }, 'is no array'],
  [{ type: 'array', maxItems: 1, default: ['a', 'b'] }, 'more items in "default"'],
  [{ type: 'file', under: [] }, 'under'],
])('%j is a load error', (parameter, message) => {
  const config = configFile({ tools: [{ name: 'T', command: 'true', parameters: [{ name: 'x', ...parameter }] }] });
  expect(loadConfig({ config }, {}).diagnostics).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test('under takes several folders, and a relative path starts at the first', async () => {
  const top = tempFolder({ 'a/1': '', 'b/2': '', 'c/3': '' });
  symlinkSync('../b/2', join(top, 'a/across'));
  const call = await echo({ type: 'file', under: [join(top, 'a'), join(top, 'absent'), join(top, 'b')] });
  expect((await call({ x: '1' })).text).toBe(join(top, 'a/1'));
  for (const x of [join(top, 'b/2'), 'across']) expect((await call({ x })).text).toBe(join(top, 'b/2'));
  for (const x of ['2', '../c/3', join(top, 'c/3')])
    expect((await call({ x })).text).toContain(`/a or ${top}/absent or`);
});
