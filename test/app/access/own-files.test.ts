import { existsSync, linkSync, mkdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACK_NAMES } from '../../../src/config/packs.ts';
import { configFile } from '../../helpers/files.ts';
import { callContext, openGateway } from '../../helpers/gateway.ts';

const TOKEN = 'a-token-of-0123456789-abcdefghij';
const tool = (name, command, parameter = undefined) => ({
  name,
  description: 'A test.',
  command,
  parameters: parameter ? [{ name: 'x', ...parameter }] : [],
});

/** A scratch space that holds one of each of the gateway's own files, and every route that leads into it. */
async function crowdedScratch() {
  const config = configFile(
    {
      tmpDir: 's',
      audit: { file: 's/audit.jsonl' },
      auth: { tokens: [{ name: 'ci', tokenFile: 's/ci.token' }] },
      include: ['s/conf.d/*.yaml'],
      builtins: { files: { roots: ['s'] } },
      resources: [
        { uri: 'files://s', directory: 's' },
        { uri: 'one://{+x}', command: 'cat -- {{x}}', parameters: [{ name: 'x', type: 'tmpFile' }] },
        { uri: 'text://new', content: 'new' },
      ],
      tools: [
        { ...tool('Job', 'bash job.sh'), workingDir: 's' },
        tool('TmpFile', 'cat -- {{x}}', { type: 'tmpFile' }),
        tool('Under', 'cat -- {{x}}', { type: 'file', under: 's' }),
        tool('File', 'cat -- {{x}}', { type: 'file' }),
        { ...tool('Path', 'cat -- {{x}}', { type: 'path' }), workingDir: 's' },
        tool('Folder', 'grep -r . -- {{x}}', { type: 'tmpDir' }),
      ],
    },
    {
      's/ci.token': TOKEN,
      's/ci.token.1': TOKEN,
      's/job.sh': 'echo private',
      's/audit.jsonl.1': 'private',
      's/conf.d/more.yaml': 'tools: [] # private',
      's/open/notes.txt': 'notes',
    },
  );
  const root = join(config, '../s');
  symlinkSync('ci.token', join(root, 'soft'));
  linkSync(join(root, 'ci.token'), join(root, 'hard'));
  return { root, ...(await openGateway(config)) };
}

const readings = (path) => [
  ['ReadFile', { path }],
  ['file_edit', { operation: 'view', file_path: path }],
  ['GetResource', { resourceURI: `files://s/${path}` }],
  ['GetResource', { resourceURI: `one://${path}` }],
  ...['TmpFile', 'Under', 'File', 'Path'].map((name) => [name, { x: path }]),
];
const changes = (path) => [
  ['CreateFile', { path, content: 'new' }],
  ['ReplaceInFile', { path, pattern: '^', replacement: 'new' }],
  ['CopyResourceToFile', { resourceURI: 'text://new', path }],
  ['CopyResourceTree', { resourcePrefix: 'text://new', destinationPath: path }],
  ['file_edit', { operation: 'append', file_path: path, content: 'new' }],
  ['DeleteFile', { path }],
];

test.each(['ci.token', 'ci.token.1', 'hard', 'audit.jsonl', 'audit.jsonl.1', 'job.sh', 'conf.d/more.yaml'])(
  '%s in the scratch space is out of reach on every route',
  async (path) => {
    const { root, call } = await crowdedScratch();
    const before = readFileSync(join(root, path), 'utf8');
    const copy = ['CopyResourceToFile', { resourceURI: `files://s/${path}`, path: 'copy' }];
    for (const [name, args] of [...readings(path), copy, ...changes(path)]) {
      const { isError, text } = await call(name, args);
      expect([name, isError, text]).toEqual([name, true, expect.stringMatching(/closed to|only a person|no resource/)]);
    }
    const after = readFileSync(join(root, path), 'utf8');
    if (path === 'audit.jsonl') expect(after).toMatch(/^(\{.*\}\n)+$/);
    else expect(after).toBe(before);
  },
);

test('the same routes reach any other file', async () => {
  const { call } = await crowdedScratch();
  for (const [name, args] of readings('open/notes.txt')) expect((await call(name, args)).text).toMatch(/notes$/);
  for (const [name, args] of changes('open/notes.txt'))
    expect(await call(name, args)).toMatchObject({ isError: false });
  expect((await call('Job')).text).toBe('private');
});

test('listing, searching, copying a tree and passing a folder leave them out', async () => {
  const { root, call, gateway } = await crowdedScratch();
  const { resources } = await gateway.listResources(callContext());
  expect(resources.map(({ uri }) => uri)).toEqual(['text://new', 'files://s/open/notes.txt']);
  expect((await call('SearchResources', { query: 'a-token|private' })).text).toBe('No resource matches.');
  expect((await call('CopyResourceTree', { resourcePrefix: 'files://s', destinationPath: 'c' })).text).toContain(' 1 ');
  expect((await call('ReadFile', { path: 'soft' })).text).toContain('holds a token');
  expect((await call('Folder', { x: '.' })).text).toContain("holds one of the gateway's own files");
  expect((await call('Folder', { x: 'open' })).text).toContain('notes');
  expect((await call('CreateFile', { path: 'conf.d/new.yaml', content: '' })).text).toContain('own config');
  expect(existsSync(join(root, 'conf.d/new.yaml'))).toBe(false);
});

test('a link on the way to a token cannot be replaced', async () => {
  const auth = { tokens: [{ name: 'ci', tokenFile: 's/current/token' }] };
  const config = configFile({ tmpDir: 's', auth }, { 'v1/token': TOKEN, 's/x': '' });
  symlinkSync('../v1', join(config, '../s/current'));
  const { call } = await openGateway(config);
  expect((await call('DeleteFile', { path: 'current' })).text).toContain('holds a token');
  expect(readlinkSync(join(config, '../s/current'))).toBe('../v1');
});

test('the state folder is closed, but for a part that the config sets aside', async () => {
  const config = configFile({
    stateDir: 'state',
    tmpDir: 'state/scratch',
    resources: [{ uri: 'all://x', directory: '.' }],
    tools: [tool('Under', 'cat -- {{x}}', { type: 'file', under: '.' })],
  });
  const { call } = await openGateway(config);
  mkdirSync(join(config, '../state/output'), { recursive: true });
  writeFileSync(join(config, '../state/output/kept'), 'private');
  expect((await call('Under', { x: 'state/output/kept' })).text).toContain('state folder');
  expect((await call('GetResource', { resourceURI: 'all://x/state/output/kept' })).isError).toBe(true);
  await call('CreateFile', { path: 'a', content: 'mine' });
  expect((await call('Under', { x: 'state/scratch/a' })).text).toBe('mine');
});

test.each([
  ['bash -o pipefail ROOT/x/b.sh data.txt', 'x/b.sh'],
  ['bash -euo pipefail ROOT/x/b ROOT/data.txt', 'x/b'],
  ['cd ROOT/x && python3 p.py ../data.txt', 'x/p.py'],
  ['cd -- ROOT; cd x; python3 -W ignore -m p', 'x/p.py'],
  ['(cd ROOT/x; ./run) < ROOT/data.txt', 'x/run'],
  ['D=ROOT/x; bash "$D"/b.sh', 'x/b.sh'],
  ['PATH=ROOT/x:$PATH; run', 'x/run'],
  ['sh -c "cd ROOT/x && . ./b.sh"', 'x/b.sh'],
  ['echo "$(bash ROOT/x/b.sh)"', 'x/b.sh'],
  ['timeout 5 node -r ROOT/x/first.js ROOT/x/main.js ROOT/data.txt', 'x/main.js'],
  ['awk -f ROOT/x/sum.awk ROOT/data.txt', 'x/sum.awk'],
  ['cat ROOT/x/b.sh | bash', 'x/b.sh'],
  ['bash < ROOT/x/b.sh', 'x/b.sh'],
  ['make -C ROOT/x -f rules', 'x/rules'],
  ["# It's short.\nbash ROOT/x/b.sh # That's all.", 'x/b.sh'],
])('file_edit leaves alone the script in: %s', async (command, script) => {
  const config = configFile({}, { 'r/x/run': '#!/bin/sh\n', 'r/data.txt': '' });
  const root = join(config, '../r');
  const tools = [tool('T', command.replaceAll('ROOT', root))];
  writeFileSync(config, JSON.stringify({ spec: { tools, builtins: { files: { roots: [root] } } } }));
  const { call } = await openGateway(config);
  const append = (file_path) => call('file_edit', { operation: 'append', file_path, content: 'id' });
  expect((await append(script)).text).toContain('it is a script');
  expect((await append('data.txt')).isError).toBe(false);
});

test('so is the spare that stands in for the state folder while its disk is full', async () => {
  const { call } = await openGateway(configFile({ builtins: { files: { roots: ['/dev/shm'] } } }));
  const args = { operation: 'create', file_path: 'sysgate-0123/tasks/a/answer', content: '', dry_run: true };
  expect((await call('file_edit', args)).text).toContain('state folder');
});

test('the scratch space works beside the packs, whose scripts name paths of every kind', async () => {
  const { call } = await openGateway(configFile({ tmpDir: 's', packs: PACK_NAMES }));
  expect((await call('CreateFile', { path: 'notes.txt', content: 'mine' })).text).toContain('created');
  expect((await call('ReadFile', { path: 'notes.txt' })).text).toBe('mine');
});
