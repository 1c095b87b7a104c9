import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkConfig } from '../../src/app/wiring.ts';
import { configFile, tempFolder } from '../helpers/files.ts';
import { toolWith } from '../helpers/gateway.ts';

async function problemsOf(tool) {
  const config = configFile({ tools: [{ name: 'T', parameters: ['x'], ...tool }] });
  return (await checkConfig({ config })).diagnostics.map(({ severity, message }) => `${severity}: ${message}`);
}

test.each([
  ['{{x}}', 'a $(b) "c"'],
  ['db={{ .x }};', 'db=a $(b) "c";'],
  ['{{#if x}}on{{else}}off{{/if}}', 'on'],
  ['{{.Names}}\\t{{json .}} {{', '{{.Names}}\\t{{json .}} {{'],
  ['\\{{other}} {{"a"}}', '\\{{other}} {{"a"}}'],
  ['{{.Names}} {{x}} {{else}}', '{{.Names}} a $(b) "c" {{else}}'],
  ['{{#if x}}{{.Names}}{{/if}}', '{{.Names}}'],
])('the variable %s is %s', async (DB, expected) => {
  const call = await toolWith({ command: 'printenv DB', env: { DB }, parameters: ['x'] });
  expect((await call({ x: 'a $(b) "c"' })).text).toBe(expected);
});

test.each([
  ['eval "echo $V"', 'V'],
  ['echo $((V + 1))', 'V'],
  ['sh -c "ls $V"', 'V'],
  ['date; date', 'BASH_ENV'],
  ['date', 'LD_PRELOAD'],
  ['date', 'PATH'],
  ['git fetch', 'GIT_SSH_COMMAND'],
])('%s is reported when %s holds free text', async (command, name) => {
  expect(await problemsOf({ command, env: { [name]: '{{x}}' } })).toEqual([expect.stringContaining('x')]);
  expect(await problemsOf({ command, env: { [name]: '{{other}}' } })).toEqual([]);
});

test('a value in a variable cannot become an option', async () => {
  const workingDir = tempFolder();
  const call = await toolWith({ command: 'sort "$V" /dev/null', env: { V: '{{x}}' }, workingDir, parameters: ['x'] });
  expect(await call({ x: '--output=M' })).toMatchObject({ isError: true });
  expect(existsSync(join(workingDir, 'M'))).toBe(false);
});

test('a secret in a variable is masked', async () => {
  const call = await toolWith({
    command: 'printenv V',
    env: { V: '{{x}}' },
    parameters: [{ name: 'x', secret: true }],
  });
  expect((await call({ x: 'hunter2' })).text).toBe('[secret]');
});

test('a value in workingDir stays below the fixed part', async () => {
  const root = tempFolder({ 'srv/shop/current/f': '', 'srv/{{other}}/f': '', 'etc/current/f': '' });
  const inFolder = (folder, x = {}) =>
    toolWith({ command: 'pwd', workingDir: folder, parameters: [{ name: 'x', ...x }] });
  const call = await inFolder(`${root}/srv/{{x}}/current`);
  expect((await call({ x: 'shop' })).text).toBe(`${root}/srv/shop/current`);
  for (const x of ['../etc', 'shop/../../etc', `${root}/etc`]) {
    expect(await call({ x })).toMatchObject({ isError: true, text: expect.stringContaining('The working folder') });
  }
  expect(await (await inFolder(`${root}/srv/.{{x}}`))({ x: '.' })).toMatchObject({ isError: true });
  expect((await (await inFolder(`${root}/srv/{{other}}`))({ x: 'a' })).text).toBe(`${root}/srv/{{other}}`);

  for (const folder of ['{{x}}', `${root}/srv/{{x}}`]) {
    const confined = await inFolder(folder, { type: 'directory', under: `${root}/srv` });
    expect((await confined({ x: 'shop' })).text).toBe(`${root}/srv/shop`);
    expect(await confined({ x: `${root}/etc` })).toMatchObject({ isError: true });
  }
});

test('a file that would be looked for in the wrong folder is an error', async () => {
  const tool = { command: 'cat -- {{f}}', workingDir: '/srv/{{x}}', parameters: ['x', { name: 'f', type: 'file' }] };
  expect(await problemsOf(tool)).toEqual([expect.stringMatching(/^error: .*give it "under"/)]);
});
