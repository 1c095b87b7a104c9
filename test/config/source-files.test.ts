import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadConfig } from '../../src/config/load.ts';
import { runCli } from '../helpers/cli.ts';
import { configFile, projectRoot } from '../helpers/files.ts';
import { openGateway, toolWith } from '../helpers/gateway.ts';

test('a command calls the functions and the awk programs of its source', async () => {
  const files = {
    'lib.sh': `\uFEFFgreet() { echo "$1" '{{.State}} \\{{x}} {{{y}}}' | awk "$IN_CAPITALS_AWK"; }\r\n`,
    'in-capitals.awk': "# It's a comment.\n{ print toupper($0) }\n",
  };
  const call = await toolWith(
    { source: Object.keys(files), command: 'greet {{name}}', parameters: ['name'] },
    {},
    files,
  );
  expect((await call({ name: 'a; b' })).text).toBe('A; B {{.STATE}} \\{{X}} {{{Y}}}');
});

test.each([
  ['true\nfalse', 'Stopped at line 2 (false).'],
  ['fail', 'Stopped at line 3 of lib.sh (ls).'],
])('a failure in %j is counted in its own file', async (command, message) => {
  const files = { 'a.awk': '{\n print\n}\n', 'lib.sh': '# Fails.\nfail() {\n  ls /absent\n  true\n}\n' };
  const call = await toolWith({ source: Object.keys(files), command }, {}, files);
  expect((await call({})).text).toContain(message);
});

test('the check follows a value into the source', async () => {
  const tools = [{ name: 'T', source: ['lib.sh'], command: 'run {{text}}', parameters: ['text'] }];
  const { code, stderr } = await runCli([
    'check',
    '--config',
    configFile({ tools }, { 'lib.sh': 'run() { eval "$1"; }' }),
  ]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('eval')]);
});

test("a source file is among the config's own files", () => {
  const tools = [{ name: 'T', source: ['lib.sh'], command: 'true' }];
  const { config } = loadConfig({ config: configFile({ tools }, { 'lib.sh': '' }) }, {});
  expect(config.inputs.files).toContainEqual(expect.stringMatching(/\/lib\.sh$/));
});

test.each([
  [{ source: ['absent.sh'], command: 'true' }, /cannot read .*absent\.sh \(ENOENT\)/],
  [{ source: ['pack:troubleshoot/common.sh'], command: ['true'] }, /write its command as a string/],
])('%j is an error', (tool, message) => {
  const { diagnostics } = loadConfig({ config: configFile({ tools: [{ name: 'T', ...tool }] }) }, {});
  expect(diagnostics).toMatchObject([{ severity: 'error', message: expect.stringMatching(message) }]);
});

test("a pack's tool works when it is copied into a config as it stands", async () => {
  const { tools } = parse(readFileSync(join(projectRoot, 'config/packs/troubleshoot/files.yaml'), 'utf8'));
  const { call } = await openGateway(configFile({ tools }));
  expect((await call('InspectPath', { path: '/etc' })).text).toMatch(/^d\S+ 755 root:root '\/etc'$/m);
});
