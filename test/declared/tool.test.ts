import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { configFile, tempFolder } from '../helpers/files.ts';
import { caller, openGateway, toolWith } from '../helpers/gateway.ts';
import { isRunning } from '../helpers/processes.ts';
import { IS_QUICK } from '../helpers/quick.ts';

const once = async (tool, args, spec) => (await toolWith(tool, spec))(args);

describe('results', () => {
  test.each([
    [{ command: 'printf "a\\n\\n"' }, false, 'a'],
    [{ command: 'echo out; exit 2' }, true, 'The command failed with exit code 2.\nout'],
    [{ command: 'echo out; exit 2', ignoreExitCodes: [2] }, false, 'out'],
    [{ command: 'kill -SEGV $$' }, true, 'The command failed with exit code 139 (SIGSEGV).'],
    [{ command: 'false | cat' }, true, 'The command failed with exit code 1.'],
    [{ command: 'seq 1 1000000 | head -n 3' }, false, '1\n2\n3'],
    [
      { command: 'echo so far; sleep 300 & wait', timeoutSeconds: 1 },
      true,
      'The command timed out after 1 s and was stopped.\nso far',
    ],
    [{ command: 'pwd' }, false, join(process.env.XDG_STATE_HOME, 'sysgate/work')],
    [{ command: 'pwd', workingDir: '/usr' }, false, '/usr'],
    [{ command: 'echo noise >&2; echo \'{"a": 1}\'', output: 'json' }, false, '{"a": 1}'],
  ])('%j', async (tool, isError, text) => {
    const result = await once(tool);
    expect(result).toMatchObject({ isError, text });
    expect(result.structuredContent).toBeUndefined();
  });

  test('a flood costs no memory, and its head and tail come back', async () => {
    const size = IS_QUICK ? 200 : 600;
    const call = await toolWith({ command: `echo first; head -c ${size}M /dev/zero; echo last` });
    const before = process.memoryUsage().rss;
    const { text } = await call();
    expect(process.memoryUsage().rss - before).toBeLessThan(100 * 2 ** 20);
    expect(text).toMatch(/^first\n\0+\n\[\.\.\. .* \.\.\.\]\n\0+last$/);
    expect(text).toContain(`[... ${size * 2 ** 20 - 65_525} bytes cut from ${size} MiB of output`);
    expect(text.length).toBeLessThan(65_536 + 250);
  });

  test('endless output ends at the timeout', async () => {
    const { text } = await once({ command: 'yes', timeoutSeconds: 1, maxOutputBytes: 8 });
    expect(text).toMatch(/^The command timed out after 1 s and was stopped\.\ny\ny\n\n\[\.\.\. \d+ bytes cut/);
  });

  test('JSON is checked against the output schema', async () => {
    const outputSchema = { type: 'object', properties: { id: { type: 'string', pattern: '^a' } }, required: ['id'] };
    const call = await toolWith({
      command: 'cat',
      stdin: '{{json}}',
      parameters: ['json'],
      output: 'json',
      outputSchema,
    });
    expect((await call({ json: '{"id":"a"}' })).structuredContent).toEqual({ id: 'a' });
    expect((await call({ json: '{"id":"b"}' })).text).toContain(
      "does not fit the tool's outputSchema: output/id must match",
    );
    expect(await call({ json: 'oops' })).toMatchObject({ isError: true, text: expect.stringContaining('is not JSON') });
  });

  test('binary output arrives whole or not at all', async () => {
    const command = 'echo noise >&2; printf "\\x89\\x00\\xff\\n"';
    expect((await once({ command, output: 'image/png' })).content).toEqual([
      { type: 'image', mimeType: 'image/png', data: 'iQD/Cg==' },
    ]);
    expect((await once({ command, output: 'application/pdf' })).content[0].resource.blob).toBe('iQD/Cg==');
    expect((await once({ command, output: 'image/png', maxOutputBytes: 3 })).text).toContain(
      'past the limit of 3 bytes',
    );
  });
});

test.each([
  'seq 1 1000000 | head -n 3',
  'seq 3 | tac | grep -c -e {{x}}',
  'ls /no/such | cat | wc -l',
  'seq 3 | ls /no/such',
  'yes | grep -q y | cat',
  'env printf "%s|" {{x}} "" {{absent}} | cat - /dev/stdin',
  'cat | tee /dev/stderr | wc -c',
  'printenv LANG _MCP_VAR_x size | cat',
])('%s gives the same result with and without a shell', async (command) => {
  const parameters = ['x', { name: 'absent', required: false }];
  const tool = (name, script) => ({
    name,
    description: 'd',
    command: script,
    parameters,
    stdin: 'in',
    env: { size: 'a[1]' },
  });
  const { call, gateway } = await openGateway(
    configFile({ tools: [tool('Plain', command), tool('Shell', `set +e; ${command}`)] }),
  );
  const args = { x: "a b'$(id)*\n;" };
  expect(await gateway.previewTool('Plain', args, caller)).not.toContain('bash');
  expect(await call('Plain', args)).toEqual(await call('Shell', args));
});

test('a pipeline with no shell names a missing program, and ends whole at its timeout', async () => {
  expect((await once({ command: 'seq 3 | no-such-program' })).text).toContain(
    '127.\nno-such-program: command not found',
  );
  const { text } = await once({ command: 'seq 1 | sh -c "echo \\$\\$ >&2; exec sleep 300" | cat', timeoutSeconds: 1 });
  expect(isRunning(/stopped\.\n(\d+)$/.exec(text)[1])).toBe(false);
});

test('only named variables are inherited', async () => {
  vi.stubEnv('WANTED', 'yes');
  vi.stubEnv('PRIVATE', 'no');
  const tool = {
    command: 'echo "$WANTED,$PRIVATE,$OWN,$_MCP_VAR_x,$(locale charmap)"',
    envVars: ['WANTED'],
    env: { OWN: 'o' },
  };
  expect((await once({ ...tool, parameters: ['x'] }, { x: 'v' })).text).toBe('yes,,o,v,UTF-8');
});

test('a 200 KB value works through stdin only', async () => {
  const text = 'x'.repeat(200_000);
  expect((await once({ command: 'wc -c', stdin: '{{text}}', parameters: ['text'] }, { text })).text).toBe('200000');
  expect((await once({ command: 'echo {{text}}', parameters: ['text'] }, { text })).text).toContain('128 KiB');
});

test('progress carries the latest line', async () => {
  const abort = new AbortController();
  const progress = vi.fn(() => abort.abort());
  await (await toolWith({ command: 'echo one; echo two; sleep 300' }))({}, { progress, signal: abort.signal });
  expect(progress.mock.calls[0]).toEqual([{ progress: 1, message: 'two' }]);
});

test('concurrency makes runs take turns', async () => {
  const call = await toolWith({
    command: 'mkdir lock && sleep 0.1 && rmdir lock',
    concurrency: 1,
    workingDir: tempFolder(),
  });
  expect((await Promise.all([call(), call(), call()])).map(({ isError }) => isError)).toEqual([false, false, false]);
});

test('a tool whose program is missing is left out, with a warning', async () => {
  const tools = ['bash', 'no-such-program'].map((name) => ({
    name,
    description: 'd',
    command: 'true',
    requires: [name],
  }));
  const { gateway, logs } = await openGateway(configFile({ tools }));
  const names = gateway.listTools(caller).map(({ name }) => name);
  expect([names.includes('bash'), names.includes('no-such-program')]).toEqual([true, false]);
  expect(logs.find(({ level }) => level === 'warn').message).toContain('no-such-program is not installed');
});

test('a dry run shows the command without secrets, and runs nothing', async () => {
  const workingDir = tempFolder();
  const tool = {
    name: 'T',
    description: 'd',
    command: 'touch -- {{file}} {{key}}',
    workingDir,
    parameters: ['file', { name: 'key', secret: true, allowInArguments: true }],
  };
  const { gateway } = await openGateway(configFile({ tools: [tool] }));
  const preview = await gateway.previewTool('T', { file: 'made', key: 'hunter2' }, caller);
  expect(preview).toContain('made');
  expect(preview).not.toContain('hunter2');
  expect(existsSync(join(workingDir, 'made'))).toBe(false);
});

describe('parameter types', () => {
  const echo = (parameter, spec) =>
    toolWith({ command: 'printf %s {{v}}', parameters: [{ name: 'v', ...parameter }] }, spec);

  test.each([
    [{ type: 'word' }, 'abc1', ['a-b', 'é', '', 'a\n']],
    [{ type: 'filename' }, 'a b.txt', ['a/b', '..', '.', 'a\nb']],
    [{ type: 'path' }, '/no/such', ['a b', 'a\tb', '']],
    [{ type: 'file' }, '/etc/passwd', ['/etc', '/no/such']],
    [{ type: 'directory' }, '/etc', ['/etc/passwd', '/no/such']],
    [{ validator: 'b+' }, 'abc', ['xyz']],
    [{ validator: '^(a+)+$' }, 'aaa', [`${'a'.repeat(50_000)}!`]],
    [{ type: 'word', validator: '^a' }, 'ab', ['ba', 'a b']],
    [{ type: 'integer', validator: '0$' }, '10', ['11']],
  ])('%j', async (parameter, good, bad) => {
    const call = await echo(parameter);
    expect((await call({ v: good })).text).toBe(good);
    for (const v of bad) expect((await call({ v })).text).toContain('"v" must be');
  });

  test.each(['under', 'tmpFile'])('%s keeps the real path inside its folder', async (kind) => {
    const folder = tempFolder({ 'root/in.txt': '', 'root-2/out.txt': '' });
    const root = join(folder, 'root');
    symlinkSync('../root-2', join(root, 'link'));
    const call = await (kind === 'under'
      ? echo({ type: 'file', under: root })
      : echo({ type: 'tmpFile' }, { tmpDir: root }));
    for (const v of ['in.txt', `${root}/in.txt`]) expect((await call({ v })).text).toBe(`${root}/in.txt`);
    for (const v of ['../root-2/out.txt', `${root}-2/out.txt`, 'link/out.txt', 'missing']) {
      expect((await call({ v })).text).toContain('"v" must be an existing file');
    }
  });

  test('a new path may be made under a folder, but not through a dangling link', async () => {
    const under = tempFolder();
    symlinkSync('/no/such', join(under, 'dangling'));
    const call = await echo({ type: 'path', under });
    expect((await call({ v: 'new/file' })).text).toBe(`${under}/new/file`);
    for (const v of ['dangling', 'dangling/x', 'new/../../x']) expect((await call({ v })).isError).toBe(true);
  });

  test('a bad validator is a load error with its place', async () => {
    await expect(echo({ validator: '(?=x)' })).rejects.toThrow(
      /sysgate\.yaml:\d+:\d+ error: tool "T": Not a valid regular expression/,
    );
  });
});
