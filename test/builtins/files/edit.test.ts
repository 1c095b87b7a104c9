import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { toolset } from '../../../src/builtins/files/index.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { samples } from '../../helpers/quick.ts';
import { describeNeeding } from '../../helpers/suites.ts';

async function editorIn(root, config) {
  const { call } = await openGateway(config);
  return {
    root,
    file: join(root, 'f'),
    edit: (operation, args = {}) => call('file_edit', { file_path: 'f', operation, ...args }),
    read: (name = 'f') => readFileSync(join(root, name), 'utf8'),
  };
}

function open(files = {}, spec = {}) {
  const root = tempFolder(files);
  return editorIn(root, configFile({ builtins: { files: { roots: [root] } }, ...spec }));
}

const refusal = (message) => ({ isError: true, text: expect.stringContaining(message) });

const TEXT = 'one\ntwo\nthree\n';
const EDITS = [
  ['create', { content: 'x\ny', overwrite: true }, 'x\ny'],
  ['replace', { old_text: 'one\ntwo', replacement: '$& $1\nb' }, '$& $1\nb\nthree\n'],
  ['replace', { old_text: 'two\r\n', replacement: '', pattern: '', content: '' }, 'one\nthree\n'],
  ['replace', { pattern: '^t(.*)$', replacement: '<$1>' }, 'one\n<wo>\nthree\n'],
  ['replace_all', { pattern: '^t(.*)$', replacement: '<$1>' }, 'one\n<wo>\n<hree>\n'],
  ['replace_all', { pattern: '^', replacement: '# ' }, '# one\n# two\n# three\n'],
  ['replace_all', { pattern: 't.*\\n', replacement: '' }, 'one\n'],
  ['replace_all', { old_text: 'e', replacement: '.' }, 'on.\ntwo\nthr..\n'],
  ['insert_after', { line_number: 3, content: 'x\ny' }, `${TEXT}x\ny\n`],
  ['insert_before', { pattern: '^t', content: 'x\n' }, 'one\nx\ntwo\nx\nthree\n'],
  ['append', { content: 'x' }, `${TEXT}x\n`],
  ['prepend', { content: 'x' }, `x\n${TEXT}`],
  ['delete_line', { line_number: 1, end_line: 2 }, 'three\n'],
  ['delete_pattern', { pattern: 'e$' }, 'two\n'],
];

test.each(EDITS)('%s %j keeps line endings and the byte order mark', async (operation, args, expected) => {
  const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const { edit, read } = await open({ f: TEXT, w: windows(TEXT) });
  await edit(operation, args);
  await edit(operation, { ...args, file_path: 'w' });
  expect([read(), read('w')]).toEqual([expected, windows(expected)]);
});

test('leaves mixed endings and a missing last newline as they are', async () => {
  const { edit, read } = await open({ f: 'a\r\nb\nc' });
  await edit('replace', { old_text: 'b', replacement: 'B' });
  expect(read()).toBe('a\r\nB\nc');
  await edit('append', { content: 'd' });
  expect(read()).toBe('a\r\nB\nc\nd\n');
});

test('a dry run gives the diff of the edit, and writes nothing', async () => {
  const { edit, read, root, file } = await open({ f: TEXT });
  const args = { old_text: 'two', replacement: '2' };
  const diff = `--- ${file}\n+++ ${file}\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n`;
  expect((await edit('replace', { ...args, dry_run: true, create_backup: true })).text).toBe(
    `Dry run: nothing was written.\n${diff}`,
  );
  await edit('create', { file_path: 'new/g', content: 'x', dry_run: true });
  expect([read(), readdirSync(root)]).toEqual([TEXT, ['f']]);
  expect((await edit('replace', args)).content[0].text).toBe(`Edited the file.\n${diff}`);
});

test('an edit too large to compare is still made', async () => {
  const lines = Array.from({ length: 100_000 }, (_, index) => `${index}\n`);
  const { edit, read } = await open({ f: lines.join('') });
  const content = lines.reverse().join('');
  const { text } = await edit('create', { content, overwrite: true });
  expect(text.slice(0, 100)).toContain('Too many changes to show');
  expect(read() === content).toBe(true);
});

test('creates files with their folders, in the home folder by default', async () => {
  const home = tempFolder();
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { edit, read } = await editorIn(home, configFile({ builtins: { files: {} } }));
  expect((await edit('create', { file_path: '~/a/b/c', content: '' })).text).toContain('Created');
  await edit('append', { content: 'x' });
  expect([read('a/b/c'), read()]).toEqual(['', 'x\n']);
});

test('views numbered lines, in pages that cover the file', async () => {
  const long = Array.from({ length: 2000 }, (_, index) => `line ${index + 1}`);
  const files = { f: TEXT, empty: '', wide: '🙂'.repeat(5000), long: long.join('\r\n') };
  const { edit } = await open(files, { limits: { maxOutputBytes: 4096 } });
  expect((await edit('view')).text).toBe('1\tone\n2\ttwo\n3\tthree');
  expect((await edit('view', { line_number: 2, end_line: 9 })).text).toBe('2\ttwo\n3\tthree\n[Lines 2 to 3 of 3.]');
  expect((await edit('view', { file_path: 'empty' })).text).toBe('[The file is empty.]');
  expect((await edit('view', { file_path: 'wide' })).text).toBe(`1\t${'🙂'.repeat(500)}[... the line has 20000 bytes]`);
  const seen = [];
  for (let next = '1'; next; ) {
    const { text } = await edit('view', { file_path: 'long', line_number: next });
    seen.push(...text.split('\n').slice(0, -1));
    next = /line_number (\d+)/.exec(text)?.[1];
  }
  expect(seen).toEqual(long.map((line, index) => `${index + 1}\t${line}`));
});

test.each([
  ['create', { content: 'x' }, 'it exists already'],
  ['replace', { old_text: 't', replacement: '' }, 'more than once, at lines 2 and 3'],
  ['replace', { old_text: 'four', replacement: '' }, 'old_text was not found'],
  ['replace', { old_text: 'one' }, 'replace needs old_text or pattern, and replacement.'],
  ['replace', { old_text: 'one', replacement: '', content: 'x' }, 'replace does not take content.'],
  ['replace', { old_text: 'one', pattern: 'o', replacement: '' }, 'not both'],
  ['replace', { pattern: '(', replacement: '' }, 'Not a valid regular expression'],
  ['replace', { pattern: 'one.two', replacement: '' }, 'the pattern was not found'],
  ['replace_all', { old_text: 'e', replacement: 'x'.repeat(6_000_000) }, 'larger than the limit'],
  ['append', { content: '\n'.repeat(250_000) }, '250000 lines'],
  ['append', { content: '\ud83d' }, 'surrogate'],
  ['insert_after', { line_number: 4, content: 'x' }, 'there is no line 4; the file has 3'],
  ['delete_line', { line_number: 2, end_line: 1 }, 'end_line 1 is before line_number 2'],
  ['delete_pattern', { pattern: '' }, 'delete_pattern needs pattern.'],
  ['delete_line', { file_path: 'g', line_number: 1 }, 'it does not exist'],
  ['create', { file_path: 'g/', content: '' }, 'it names a folder'],
  ['view', { file_path: '.' }, 'it is a folder'],
])('refuses a bad %s unharmed (%#)', async (operation, args, message) => {
  const { edit, read, root } = await open({ f: TEXT });
  expect(await edit(operation, args)).toMatchObject(refusal(message));
  expect([read(), readdirSync(root)]).toEqual([TEXT, ['f']]);
});

test('refuses a file that is not UTF-8, and a FIFO', async () => {
  const latin1 = Buffer.from('Spaß\n', 'latin1');
  const { edit, file, root } = await open({ f: latin1 });
  expect(await edit('append', { content: 'x' })).toMatchObject(refusal('not UTF-8'));
  expect(readFileSync(file)).toEqual(latin1);
  execFileSync('mkfifo', [join(root, 'pipe')]);
  expect(await edit('view', { file_path: 'pipe' })).toMatchObject(refusal('not a regular file'));
});

test('keeps the mode and a link, and makes a backup as private as the file', async () => {
  const { edit, read, root, file } = await open({ f: TEXT });
  chmodSync(file, 0o710);
  symlinkSync('f', join(root, 'link'));
  const { text } = await edit('append', { file_path: 'link', content: 'x', create_backup: true });
  const [, backup] = /The old one is (.*)\.\n/.exec(text);
  expect([read(), readFileSync(backup, 'utf8')]).toEqual([`${TEXT}x\n`, TEXT]);
  expect([file, backup].map((path) => statSync(path).mode & 0o777)).toEqual([0o710, 0o710]);
  expect(lstatSync(join(root, 'link')).isSymbolicLink()).toBe(true);
});

describeNeeding("another user's file", { root: process.getuid() === 0 }, () => {
  test('keeps its owner', async () => {
    const { edit, file } = await open({ f: TEXT });
    chownSync(file, 1234, 5678);
    await edit('prepend', { content: 'x' });
    expect(statSync(file)).toMatchObject({ uid: 1234, gid: 5678, size: TEXT.length + 2 });
  });
});

test('edits at the same time all land', async () => {
  const { edit, read } = await open();
  const words = Array.from({ length: samples(40) }, (_, index) => `w${index}`);
  await Promise.all(words.map((content) => edit('append', { content })));
  expect(read().trimEnd().split('\n').sort()).toEqual(words.sort());
});

test('stays within the roots', async () => {
  const folder = tempFolder({ 'a/f': '', 'b/f': TEXT, 'a2/f': TEXT });
  const roots = ['a', 'b'].map((name) => join(folder, name));
  const { edit, read } = await editorIn(folder, configFile({ builtins: { files: { roots } } }));
  symlinkSync(join(folder, 'a2'), join(folder, 'a/out'));
  for (const file_path of ['../a2/f', join(folder, 'a2/f'), 'out/f', 'out/new']) {
    expect(await edit('view', { file_path })).toMatchObject(refusal('it leads outside'));
    expect(await edit('append', { file_path, content: 'x' })).toMatchObject(refusal('it leads outside'));
  }
  await edit('append', { file_path: join(folder, 'b/f'), content: 'x' });
  expect([read('a2/f'), read('b/f')]).toEqual([TEXT, `${TEXT}x\n`]);
  const findings = await toolset.diagnose({
    config: { builtins: {} },
    options: { roots: [roots[0], join(folder, 'c')] },
  });
  expect(findings.map(({ status }) => status)).toEqual(['ok', 'missing']);
});

test("stays out of the gateway's state and config, also by way of links", async () => {
  const root = tempFolder({ 'more.yaml': 'tools: [{ name: T, description: A test., command: "true" }]', 'real/x': '' });
  const spec = {
    stateDir: join(root, 'via/state'),
    include: [join(root, 'more.yaml')],
    builtins: { files: { roots: [root] } },
  };
  writeFileSync(join(root, 'real/config.yaml'), JSON.stringify({ spec }));
  symlinkSync('real', join(root, 'via'));
  symlinkSync('real/config.yaml', join(root, 'sysgate.yaml'));
  symlinkSync('real/state', join(root, 'shortcut'));
  const { edit, read } = await editorIn(root, join(root, 'sysgate.yaml'));
  for (const file_path of ['via/state/new', 'real/state/new', 'shortcut/new', 'real/none/../state/new']) {
    expect(await edit('view', { file_path })).toMatchObject(refusal('state folder'));
    expect(await edit('create', { file_path, content: 'x' })).toMatchObject(refusal('state folder'));
  }
  expect(existsSync(join(root, 'real/state/new'))).toBe(false);
  for (const file_path of ['sysgate.yaml', 'real/config.yaml', 'via/config.yaml', 'more.yaml']) {
    const before = read(file_path);
    expect(await edit('append', { file_path, content: '#' })).toMatchObject(refusal('own config'));
    expect((await edit('view', { file_path })).text).toBe(`1\t${before}`);
  }
  expect((await edit('create', { file_path: 'real/state2', content: 'x' })).isError).toBe(false);
});

test('leaves alone the scripts that the config runs, but not the data that they read', async () => {
  const SCRIPT = '#!/bin/sh\necho safe\n';
  const commands = {
    whole: 'whole',
    'my job.sh': ['./my job.sh', 'notes.txt'],
    'bin/piped': 'cat ./notes.txt | "./bin/piped" -v',
    'bin/real': 'bin/link',
    'plain.py': 'cd . && python3 -u plain.py ./notes.txt',
    'absent.sh': ['/bin/bash', 'absent.sh'],
  };
  const tools = Object.values(commands).map((command, index) => ({
    name: `T${index}`,
    description: 'A test.',
    command,
  }));
  const resources = [{ uri: 'test://r', command: './resource.sh' }];
  const scripts = ['whole', 'my job.sh', 'bin/piped', 'bin/real', 'resource.sh', 'unused.sh'];
  const config = configFile(
    { tools, resources, builtins: { files: { roots: ['.'] } } },
    { ...Object.fromEntries(scripts.map((name) => [name, SCRIPT])), 'plain.py': '', 'notes.txt': '' },
  );
  const root = join(config, '..');
  symlinkSync('real', join(root, 'bin/link'));
  const { edit } = await editorIn(root, config);
  for (const file_path of [...Object.keys(commands), 'bin/link', 'resource.sh']) {
    expect(await edit('append', { file_path, content: 'id' }), file_path).toMatchObject(refusal('it is a script'));
  }
  expect((await edit('view', { file_path: 'whole' })).text).toContain('echo safe');
  for (const file_path of ['notes.txt', 'unused.sh']) {
    expect(await edit('append', { file_path, content: 'id' }), file_path).toMatchObject({ isError: false });
  }
});

test('can neither add a file that an include would load, nor reach a token', async () => {
  const auth = { tokens: [{ name: 'ci', tokenFile: 'f' }] };
  const spec = { auth, include: ['d/**/*.yaml'], builtins: { files: { roots: ['.'] } } };
  const config = configFile(spec, { f: 'x'.repeat(40) });
  const { edit } = await editorIn(join(config, '..'), config);
  expect(await edit('create', { file_path: 'd/new/tool.yaml', content: '' })).toMatchObject(refusal('own config'));
  expect((await edit('create', { file_path: 'd/notes.txt', content: '' })).isError).toBe(false);
  expect(await edit('view')).toMatchObject(refusal('holds a token'));
});

test('stays out of the audit log', async () => {
  const config = configFile({ audit: { file: 'f' }, builtins: { files: { roots: ['.'] } } });
  const { edit } = await editorIn(join(config, '..'), config);
  expect(await edit('view')).toMatchObject(refusal('audit log'));
  expect(await edit('create', { content: '', overwrite: true })).toMatchObject(refusal('audit log'));
});
