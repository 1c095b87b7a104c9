import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkConfig } from '../../../src/app/wiring.ts';
import { runCli } from '../../helpers/cli.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { callContext, openGateway } from '../../helpers/gateway.ts';
import { connectAny } from '../../helpers/quick.ts';

const withParameter = (parameter) => ({ command: 'echo {{p}}', parameters: [{ name: 'p', ...parameter }] });
const word = (validator) => withParameter({ type: 'word', validator });

async function diagnosticsFor(tool, spec = {}) {
  const config = configFile({ tools: [{ name: 'T', command: 'true', ...tool }], ...spec });
  return (await checkConfig({ config })).diagnostics.map(({ severity, message }) => `${severity}: ${message}`);
}

test.each([
  [{ name: 'disk.usage' }, /Claude Desktop.*OpenAI.*a dot; write "disk_usage"/],
  [{ name: 'a'.repeat(65) }, /Claude Desktop.*OpenAI.*over 64 characters/],
  [withParameter({ type: 'integer', enum: [1, 2] }), /Gemini.*not of strings/],
  [withParameter({ type: 'array', items: 'number', enum: [0.5] }), /Gemini.*not of strings/],
  [withParameter({ enum: ['', 'a'] }), /Gemini.*holds ""/],
  [{ async: true }, /stopped after the default 30 s; set "timeoutSeconds"/],
  [withParameter({ type: 'tmpDir' }), /no scratch space; set "tmpDir"/],
  [withParameter({ type: 'array', items: 'tmpFile' }), /no scratch space/],
  [word('^[a-z-]+$'), /allows "-", but type word/],
  [word(String.raw`^\w+$`), /allows "_"/],
  [word(String.raw`^v\d+\.\d+$`), /allows "\."/],
])('%j gets a warning', async (tool, message) => {
  expect(await diagnosticsFor(tool)).toEqual([expect.stringMatching(new RegExp(`^warning: .*${message.source}`))]);
});

test.each([
  [{ name: 'a'.repeat(64) }, {}],
  [{ name: 'disk.usage' }, { deferLoading: true }],
  [withParameter({ enum: [1, 2] }), {}],
  [{ async: true, timeoutSeconds: 30 }, {}],
  [withParameter({ type: 'tmpDir' }), { tmpDir: 'scratch' }],
  [word(String.raw`(?i)^(?:[a-z]{1,8}|\d+)\b$`), {}],
  [word('^[^0-9].{2,}$'), {}],
])('%j with %j gets none', async (tool, spec) => {
  expect(await diagnosticsFor(tool, spec)).toEqual([]);
});

test('check prints the size of the tool list that a client gets', async () => {
  const config = configFile({ tools: [{ name: 'T', description: 'Größe', command: 'true' }] });
  const { tools } = await (await connectAny('old-stdio', config)).listTools();
  const bytes = Buffer.byteLength(JSON.stringify(tools));
  const { stdout } = await runCli(['check', config]);
  expect(stdout).toContain(`${tools.length} tools in ${bytes} bytes, about ${Math.round(bytes / 4)} tokens`);
});

test('check takes an include by itself, which cannot be served', async () => {
  const tool = { name: 'T', profile: 'inMainFile', ...withParameter({ type: 'tmpFile' }) };
  const cwd = tempFolder({
    'conf.d/part.yaml': JSON.stringify({ tools: [tool] }),
    'conf.d/bad.yaml': 'tools:\n  - { name: T, command: "echo {{x}}" }\n',
    'sysgate.yaml': JSON.stringify({ tools: [] }),
  });
  const run = (...args) => runCli(args, { cwd });
  expect(await run('check', '--strict', 'conf.d/part.yaml')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('is valid as an include: 1 tool'),
  });
  expect(await run('check', 'conf.d/bad.yaml')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^conf.d\/bad.yaml:2:\d+ error: .*names no parameter/),
  });
  for (const args of [['check'], ['list-tools', '--config', 'conf.d/part.yaml']]) {
    expect((await run(...args)).stderr).toContain('spec');
  }
});

test('two folders with one URI are merged, and the later has the last word', async () => {
  const resources = ['one', 'two'].map((directory) => ({ uri: 'docs://all', directory }));
  const files = { 'one/a.md': 'a', 'one/both.md': 'first', 'two/both.md': 'second', 'two/z.md': 'z' };
  const { gateway, read, logs } = await openGateway(configFile({ resources, limits: { pageSize: 2 } }, files));
  const first = await gateway.listResources(callContext());
  const second = await gateway.listResources(callContext(), first.nextCursor);
  const uris = [...first.resources, ...second.resources].map(({ uri }) => uri);
  expect(uris).toEqual(['docs://all/a.md', 'docs://all/both.md', 'docs://all/z.md']);
  expect(await Promise.all(uris.map(async (uri) => (await read(uri)).text))).toEqual(['a', 'second', 'z']);
  expect(logs.filter(({ level }) => level === 'warn')).toEqual([]);
});

test('an edit of two lines in a file with mixed line ends is done, or names them', async () => {
  const path = join(tempFolder({ 'mixed.txt': 'a\r\nb\r\nc\nd\n' }), 'mixed.txt');
  const { call } = await openGateway(configFile({ builtins: { files: { roots: [dirname(path)] } } }));
  const replace = (args) => call('file_edit', { file_path: path, operation: 'replace', replacement: 'x\ny', ...args });
  expect((await replace({ old_text: 'b\nc\nd' })).text).toContain('mixed line ends');
  expect((await replace({ pattern: 'a\\nb' })).text).toContain('mixed line ends');
  expect(await replace({ old_text: 'a\nb' })).toMatchObject({ isError: false });
  expect(readFileSync(path, 'utf8')).toBe('x\r\ny\r\nc\nd\n');
});
