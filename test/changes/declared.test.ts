import fs from 'node:fs';
import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { checkConfig } from '../../src/app/wiring.ts';
import { findProgram } from '../../src/process/environment.ts';
import { runCli } from '../helpers/cli.ts';
import { configFile, tempFolder } from '../helpers/files.ts';
import { textIn } from '../helpers/live-folder.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { asking, gatewayWith, idIn } from './rig.ts';

const deploy = (root, more = {}) => ({
  name: 'Deploy',
  description: 'A test.',
  parameters: ['tag'],
  workingDir: root,
  command: 'echo {{tag}} > release; test {{tag}} != crash; echo deployed',
  preview: 'echo "$(cat release) becomes" {{tag}}',
  saves: [`${root}/release`],
  verify: '! grep sick release',
  verifySeconds: 1,
  undo: 'echo "from" {{tag}} "to $(cat release)" >> rollbacks',
  ...more,
});

const open = (more = {}, spec = () => ({})) =>
  gatewayWith({ release: 'v1\n', rollbacks: '' }, (root) => ({ tools: [deploy(root, more)], ...spec(root) }));

test('is previewed, approved, verified and undone', async () => {
  const { call, undo, read } = await open({ confirm: true });
  const { questions, context } = asking();
  const made = await call('Deploy', { tag: 'v2 $(id)' }, context);
  expect(made.text).toBe(`deployed\nPassed: verify.\nTo undo: UndoChange {"id":"${idIn(made)}"}`);
  expect(questions[0]).toMatch(/v1 becomes v2 \$\(id\)\n.*Saved first: .*Then verify: .*To undo: /s);
  expect((await undo(made, context)).text).toContain('Passed: undo, verify.');
  expect([read('release'), read('rollbacks'), questions.length]).toEqual(['v1\n', 'from v2 $(id) to v1\n', 2]);
});

test.each([
  ['sick', 'because verify failed:\nsick'],
  ['sick', 'Before all that, the command had printed:\ndeployed'],
  ['crash', 'because it failed. Exit code 1.'],
])('a deploy of "%s" is put back', async (tag, cause) => {
  const { call, read } = await open();
  expect(await call('Deploy', { tag })).toMatchObject({ isError: true, text: expect.stringContaining(cause) });
  expect([read('release'), read('rollbacks')]).toEqual(['v1\n', `from ${tag} to v1\n`]);
});

test.each([
  ['comes in two parts', 'printf "%800s%s" "" "${LONG:0:9}"; sleep 0.1; echo "${LONG:9}"'],
  ['stands far into a line', 'printf "%3190s%s\\n" "" "$LONG"'],
  ['holds another', 'echo "$LONG"'],
  ['holds another, and comes in two parts', 'printf "%800s%s" "" "${LONG:0:12}"; sleep 0.1; echo "${LONG:12}"'],
])("a step's secret that %s is not written down", async (_, print) => {
  const files = tempFolder({ short: 'first-half', long: 'first-half-second-half' });
  for (const name of ['short', 'long']) fs.chmodSync(`${files}/${name}`, 0o600);
  const secrets = { SHORT: { file: `${files}/short` }, LONG: { file: `${files}/long` } };
  const tool = { secrets: ['SHORT', 'LONG'], verify: `grep -q v1 release || { ${print}; false; }` };
  const { call, stateDir } = await open(tool, () => ({ secrets }));
  expect((await call('Deploy', { tag: 'v2' })).text).toContain('[secret]\n');
  expect(textIn(stateDir)).not.toMatch(/first-h|second-half/);
});

test('a command that runs out of time is put back', async () => {
  const { call, read } = await open({ command: 'echo {{tag}} > release; sleep 60', timeoutSeconds: 3 });
  expect((await call('Deploy', { tag: 'v2' })).text).toMatch(/^The change was put back.*timed out after 3 s/s);
  expect(read('release')).toBe('v1\n');
});

test.each([
  ['with', {}],
  ['without', { saves: undefined, verify: undefined, verifySeconds: undefined, undo: undefined }],
])('nothing runs if the preview has changed, %s a journal', async (_, more) => {
  const { call, read, path } = await open({ confirm: true, ...more });
  const { context } = asking(() => fs.writeFileSync(path('release'), 'mine\n'));
  expect((await call('Deploy', { tag: 'v2' }, context)).text).toContain('the preview has changed');
  expect([read('release'), read('rollbacks')]).toEqual(['mine\n', '']);
  expect((await call('Deploy', { tag: 'v2' }, asking().context)).text).toContain('deployed');
});

test('a preview that fails refuses the call before anybody is asked', async () => {
  const { call } = await open({ confirm: true, preview: 'echo no such tag; false' });
  const { questions, context } = asking();
  expect([(await call('Deploy', { tag: 'x' }, context)).text, questions]).toEqual([
    expect.stringMatching(/its preview failed.*no such tag/s),
    [],
  ]);
});

test('a preview that fails as diff does says how to write it', async () => {
  const { call } = await open({ confirm: true, preview: 'echo {{tag}} | diff release -' });
  expect((await call('Deploy', { tag: 'v2' }, asking().context)).text).toContain('put "|| test $? = 1" after it');
});

test('a file to save may be in the home folder, and names a change with no arguments', async () => {
  const { call } = await gatewayWith({}, () => ({
    tools: [{ name: 'T', command: 'true', saves: ['~/no-such-file'] }],
  }));
  await call('T', {});
  expect((await call('ListChanges', {})).text).toContain(`made: T ${fs.realpathSync(homedir())}/no-such-file, by `);
});

test('a preview that is too long to show whole refuses the call', async () => {
  const { call, read } = await open({ confirm: true, preview: 'seq -f %099g 6000' });
  expect((await call('Deploy', { tag: 'v2' }, asking().context)).text).toContain('too large for an approver');
  expect(read('release')).toBe('v1\n');
});

test('a request has one preview, and names the files of functions in place of their text', async () => {
  const { call } = await gatewayWith({ release: 'v1\n', 'lib.sh': 'greet() { echo unseen; }' }, (root) => ({
    tools: [deploy(root, { confirm: true, source: [`${root}/lib.sh`] })],
  }));
  const { questions, context } = asking();
  await call('Deploy', { tag: 'v2' }, context);
  expect(questions[0].match(/Preview|unseen|functions of lib\.sh/g)).toEqual(['functions of lib.sh', 'Preview']);
});

test("a change that is put back is not on record with its command's exit code 0", async () => {
  const { call, recordOf } = await open();
  await call('Deploy', { tag: 'sick' });
  expect((await recordOf((await call('ListChanges', {})).text.slice(0, 12))).exitCode).toBeUndefined();
});

test('an undo that fails is told first, with the copies', async () => {
  const { call, undo } = await open({ undo: 'echo no way; false' });
  const { text } = await undo(await call('Deploy', { tag: 'v2' }));
  expect(text).toMatch(/^THE UNDO FAILED.*\nThe saved copies are in .*undo failed:\nno way/s);
});

test('a link is put back as a link, and a new file is removed', async () => {
  const { call, undo, path, root } = await gatewayWith({ a: 'a', b: 'b' }, (root) => ({
    tools: [
      { name: 'T', workingDir: root, command: 'ln -sfn b now; touch new', saves: [`${root}/now`, `${root}/new`] },
    ],
  }));
  fs.symlinkSync('a', path('now'));
  await undo(await call('T', {}));
  expect([fs.readlinkSync(path('now')), fs.readdirSync(root)]).toEqual(['a', ['a', 'b', 'now']]);
});

test("a saved file's hard links and setuid bit are put back with it", async () => {
  const { call, undo, path, read } = await open({ command: 'echo {{tag}} > release; chmod 600 release' });
  fs.linkSync(path('release'), path('other'));
  fs.chmodSync(path('release'), 0o4750);
  await undo(await call('Deploy', { tag: 'v2' }));
  const { nlink, mode } = fs.statSync(path('release'));
  expect([read('other'), nlink, mode & 0o7777]).toEqual(['v1\n', 2, 0o4750]);
});

test('tools with one lock never overlap, even in two gateways', async () => {
  const command = 'mkdir "$BUSY"; sleep 0.1; rmdir "$BUSY"';
  const spec = (root) => ({
    tools: ['A', 'B'].map((name) => ({ name, command, env: { BUSY: `${root}/busy` }, lock: `test-${process.pid}` })),
  });
  const first = await gatewayWith({}, spec);
  const second = await gatewayWith({}, () => spec(first.root));
  const results = await Promise.all([first, second].flatMap(({ call }) => [call('A', {}), call('B', {})]));
  expect(results.map(({ isError }) => isError)).toEqual([false, false, false, false]);
});

test('a file that is too large to save is refused, and not as a failure of the command', async () => {
  const { call, read, path } = await open();
  fs.truncateSync(path('release'), 2 ** 32);
  const { text } = await call('Deploy', { tag: 'v2' });
  expect([text, read('rollbacks')]).toEqual([
    expect.stringMatching(/^Nothing was run: \S+ has .* too many to save/),
    '',
  ]);
});

test('a value cannot lead the saving out of its folder', async () => {
  const { call } = await open({ saves: ['/srv/app/{{tag}}.env'] });
  expect((await call('Deploy', { tag: '../../etc/x' })).text).toContain('Cannot save');
});

test.each([
  [{ readOnly: true }, 'so it has no change for "saves"'],
  [{ saves: ['release'] }, 'from "/"'],
  [{ saves: ['~/release'], hosts: ['web'] }, 'from "/"'],
  [{ parameters: [{ name: 'tag', secret: true }] }, '"undo" of tool "Deploy" cannot use "tag"'],
  [{ preview: 'eval {{tag}}' }, 'eval'],
  [{ verify: 'curl {{tga}}' }, 'tga'],
])('%j is an error at load', async (more, message) => {
  const { diagnostics } = await checkConfig({ config: configFile({ tools: [deploy('/srv', more)] }) });
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ severity: 'error', message: expect.stringContaining(message) }),
  );
});

test('a person previews, lists and undoes it on the command line', async () => {
  const { call, read, configPath } = await open();
  const cli = async (...words) => (await runCli([...words, '--config', configPath])).stdout;
  expect(await cli('tool', 'Deploy', '--tag', 'v2', '--dry-run')).toContain('Preview:\n  v1 becomes v2\n');
  const id = idIn(await call('Deploy', { tag: 'v2' }));
  expect([await cli('undo', id), read('release')]).toEqual([expect.stringContaining('Undid'), 'v1\n']);
  for (const filter of ['--changes', '--tool=Deploy']) {
    expect(await cli('history', filter)).toMatch(new RegExp(`${id}.*Deploy +undone by`));
  }
  expect(await cli('history', id)).toMatch(/save, do, verify.*\n {2}undone by \w+\n/s);
});

describeNeeding('with bubblewrap', { bwrap: findProgram('bwrap') }, () => {
  test('a preview with no profile can write only temporary files', async () => {
    const preview = 'cat release > "$(mktemp)" && echo kept; touch planted 2>&1 || true';
    const { call, read, path } = await open({ confirm: true, preview });
    const { questions, context } = asking();
    await call('Deploy', { tag: 'v2' }, context);
    expect(questions[0]).toMatch(/kept\n.*Read-only/);
    expect([fs.existsSync(path('planted')), read('release')]).toEqual([false, 'v2\n']);
  });

  test('under a profile the preview cannot write, and the other steps have only the rights of the profile', async () => {
    const more = { profile: 'app', confirm: true, preview: 'touch planted 2>&1 || true', verify: 'test ! -w /etc' };
    const { call, undo, read, path } = await open(more, (root) => ({ profiles: { app: { write: [root] } } }));
    const { questions, context } = asking();
    await undo(await call('Deploy', { tag: 'v2' }, context), context);
    expect([questions[0], fs.existsSync(path('planted'))]).toEqual([expect.stringContaining('Read-only'), false]);
    expect(read('rollbacks')).toBe('from v2 to v1\n');
  });
});
