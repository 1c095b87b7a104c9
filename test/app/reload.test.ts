import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { configFile, tempFolder } from '../helpers/files.ts';
import { caller, openGateway } from '../helpers/gateway.ts';
import { connectAny, startAnyServer } from '../helpers/quick.ts';
import { startServer } from '../helpers/server.ts';
import { expectEnded } from '../server/http/rig.ts';

const tool = (name, command = `echo ${name}`) => ({ name, command });
const text = (name, more = {}) => JSON.stringify({ spec: { tools: [tool(name)], ...more } });

async function watching(file) {
  const opened = await openGateway(file);
  opened.live.watch();
  return {
    ...opened,
    names: () => opened.gateway.listTools(caller).map(({ name }) => name),
    log: () => opened.logs.map(({ message }) => message).join('\n'),
    path: (name) => join(dirname(file), name),
  };
}

test.each(['http-2026', 'http-2025', 'sse', 'stdio-2026', 'stdio-2025'])('a %s client is told', async (kind) => {
  const file = configFile(text('Old'));
  let names = [];
  const onChanged = (_, tools) => {
    names = tools.map(({ name }) => name);
  };
  await connectAny(kind, kind.startsWith('stdio') ? file : await startAnyServer(file), {
    listChanged: { tools: { onChanged, debounceMs: 0 } },
  });
  writeFileSync(`${file}.new`, text('New'));
  renameSync(`${file}.new`, file);
  await expect.poll(() => names).toContain('New');
});

test('SIGHUP reloads even a config in the scratch space, which a change alone does not', async () => {
  const file = configFile(text('Old', { tmpDir: '.' }));
  const { child, stderr } = await startServer(file);
  writeFileSync(file, text('New', { tmpDir: '.' }));
  await expect.poll(stderr).toContain('where a model can write');
  child.kill('SIGHUP');
  await expect.poll(stderr).toContain('"Reloaded"');
});

test('a swapped link, a file in a new folder and a script are noticed', async () => {
  const folder = tempFolder({
    'a.yaml': text('A'),
    'b.yaml': text('B', { include: ['d/**/*.yaml'] }),
    's.sh': '#!/bin/sh\necho one {{"x"}}',
  });
  symlinkSync('a.yaml', join(folder, 'link.yaml'));
  const { names, path, call } = await watching(join(folder, 'link.yaml'));
  symlinkSync('b.yaml', path('next'));
  renameSync(path('next'), path('link.yaml'));
  await expect.poll(names).toContain('B');
  mkdirSync(path('d/e'), { recursive: true });
  writeFileSync(path('d/e/f.yaml'), JSON.stringify({ tools: [tool('S', '../../s.sh')] }));
  await expect.poll(names).toContain('S');
  writeFileSync(path('s.sh'), '#!/bin/sh\necho two {{"x"}}');
  await expect.poll(async () => (await call('S')).text).toBe('two x');
});

test.each([
  ['sysgate.yaml', 'spec: { tols: [] }', 'unknown key "tols"'],
  ['sysgate.yaml', '', 'the file is empty'],
  ['sysgate.yaml', 'spec:\n', 'declares nothing'],
  ['more.yaml', '', 'is now empty'],
])('%s as %j keeps the old catalog until it is mended', async (name, content, reason) => {
  const { names, log, path } = await watching(configFile({ include: ['more.yaml'] }, { 'more.yaml': text('Old') }));
  writeFileSync(path(name), content);
  await expect.poll(log).toContain(reason);
  expect(names()).toContain('Old');
  writeFileSync(path(name), text('New'));
  await expect.poll(names).toContain('New');
});

test('a running call finishes, fixed settings are named and kept, and a comment swaps nothing', async () => {
  const wait = { ...tool('Wait', 'until [ -e go ]; do sleep 0.05; done; echo done'), workingDir: '.' };
  const { call, config, live, logs, log, names, path } = await watching(configFile({ tools: [wait] }));
  const running = call('Wait');
  writeFileSync(config.file, text('New', { listenAddr: ':1', limits: { pageSize: 1 }, verbose: true }));
  await expect.poll(names).toContain('New');
  writeFileSync(path('go'), '');
  expect((await running).text).toBe('done');
  expect(logs.flatMap(({ setting }) => setting ?? [])).toEqual(['listenAddr', 'limits.pageSize']);
  expect(live.config).toMatchObject({ listen: config.listen, limits: config.limits, verbose: true });
  writeFileSync(config.file, '\n# A comment.', { flag: 'a' });
  await expect.poll(log).toContain('nothing to swap');
  expect(log().match(/^Reloaded/gm)).toHaveLength(1);
});

test('a stdio server whose input stays open stops when its terminal closes', async () => {
  const cwd = dirname(configFile(text('T')));
  const server = `'${process.execPath}' '${inject('program')}' --transport stdio`;
  const command = `mkfifo in; echo $$ > pid; exec ${server} <> in > out 2> log`;
  const env = { ...process.env, SHELL: '/bin/sh', SYSGATE_STATE_DIR: join(cwd, 'state') };
  const terminal = spawn('script', ['-qc', command, '/dev/null'], { cwd, env });
  onTestFinished(() => void terminal.kill('SIGKILL'));
  const read = (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : '');
  await expect.poll(() => read('log')).toContain('Serving on stdio');
  terminal.kill('SIGKILL');
  await expectEnded(Number(read('pid')));
  expect(read('log')).toContain('terminal closed');
});
