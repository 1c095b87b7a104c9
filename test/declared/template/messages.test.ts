import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { checkConfig } from '../../../src/app/wiring.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { toolWith } from '../../helpers/gateway.ts';

/** The diagnostics of a tool whose command has these lines. The first is line 1. */
async function diagnose(lines, more = '') {
  const head = `spec:\n  tools:\n    - name: T\n      description: A test.\n      parameters: [x, mode]\n      command: |\n`;
  const config = configFile(`${head}${lines.map((line) => `        ${line}\n`).join('')}${more}`);
  const { diagnostics } = await checkConfig({ config });
  return diagnostics.map(({ message, place: { line, column, length, sourceLine } }) => ({
    message,
    line: line - 6,
    marked: sourceLine.slice(column - 1, column - 1 + length),
  }));
}

it.each([
  [['echo {{x}}', 'date', 'echo $(( {{x}} + 1 ))'], 3, '{{x}}', 'arithmetic'],
  [["echo '\\{{x}}' {{.x}} {{x}}", '{{#if mode}}', 'eval {{ x }}', '{{/if}}'], 3, '{{ x }}', 'eval'],
  [['cat <<"E"', '$a {{x}}', 'E', 'eval {{x}}', 'echo {{x}}'], 4, '{{x}}', 'eval'],
  [['echo {{x}}', 'echo {1..{{x}}}'], 2, '{{x}}', 'brace expansion'],
  [
    ['echo {{x}}', "docker inspect -f '{{range $k, $v := .Items}}{{$k}}{{end}}'"],
    2,
    '{{range $k, $v := .Items}}',
    'write \\{{range $k, $v := .Items}}',
  ],
  [['echo {{x}}', '{{#if mode}}', 'echo'], 2, '{{#if mode}}', 'not closed'],
  [
    ['echo {{x}}', 'ls {{#if (eq mode "long")}}-l{{/if}}'],
    2,
    '{{#if (eq mode "long")}}',
    'Helpers such as "eq" are not supported: a block takes one name. Use a boolean parameter',
  ],
])('%j points at line %i', async (lines, line, marked, message) => {
  expect(await diagnose(lines)).toEqual([{ line, marked, message: expect.stringContaining(message) }]);
});

it('points into stdin, where the command runs its input', async () => {
  expect(await diagnose(['bash'], '      stdin: echo {{x}}\n')).toMatchObject([{ line: 2, marked: '{{x}}' }]);
});

it('says that a path is a link which leads out, whether or not anything is there', async () => {
  const folder = tempFolder({ 'etc/hosts': '', 'lib/os-release': '' });
  symlinkSync('../lib/os-release', join(folder, 'etc/os-release'));
  symlinkSync('../lib/missing', join(folder, 'etc/gone'));
  const parameters = [{ name: 'v', type: 'file', under: join(folder, 'etc') }];
  const call = await toolWith({ command: 'cat {{v}}', parameters });
  for (const v of ['os-release', 'gone'].map((name) => join(folder, 'etc', name))) {
    expect((await call({ v })).text).toContain(`${v} is a link that leads out of that folder`);
  }
  for (const v of ['missing', '../lib/os-release']) expect((await call({ v })).text).not.toContain('link');
});
