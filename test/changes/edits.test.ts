import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { readCall, readPage } from '../../src/audit/history-calls.ts';
import { stepsText } from '../../src/catalog/change.ts';
import { diffOf } from '../../src/changes/diff.ts';
import { findProgram } from '../../src/process/environment.ts';
import { samples } from '../helpers/quick.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { asking, gatewayWith, idIn } from './rig.ts';

const plain = (files = { f: 'one\ntwo\n' }, toolset = {}, spec = {}) =>
  gatewayWith(files, (root) => ({ builtins: { files: { roots: [root], ...toolset } }, ...spec }));

/** "live" stands for a service, which holds the file as it was at the last apply. */
const followed = (steps = {}, toolset = {}) =>
  gatewayWith({ f: 'good\n', live: 'good\n' }, (path) => {
    const root = {
      path,
      check: 'if grep typo "$SYSGATE_FILE"; then exit 1; fi',
      apply: `cp ${path}/f ${path}/live`,
      verify: `grep -q good ${path}/live || { echo 502 Bad Gateway; exit 22; }`,
      verifySeconds: 1,
    };
    return { builtins: { files: { roots: [{ ...root, ...steps }], ...toolset } } };
  });

async function lastChange({ call, recordOf }) {
  const { change } = await recordOf((await call('ListChanges', {})).text.slice(0, 12));
  return { ...change, steps: stepsText(change.parts[0].steps) };
}

test('an edit is undone once, and the undo can be undone', async () => {
  const { replace, undo, read, call, recordOf } = await plain();
  const edit = await replace('two', '2');
  const undone = await undo(edit);
  expect([undone.text, read('f')]).toEqual([expect.stringMatching(/^Undid.*\n-2\n\+two\n/s), 'one\ntwo\n']);
  expect((await undo(edit)).text).toContain(`it is undone by ${idIn(undone)}`);
  expect(await recordOf(idIn(edit))).toMatchObject({ undoneBy: [idIn(undone)], undoableOn: [] });
  expect((await call('ListChanges', { since: '1h' })).text).toMatch(
    /made: UndoChange undoes.*\n.*undone by.*file_edit/,
  );
  await undo(undone);
  expect(read('f')).toBe('one\n2\n');
});

test('undoing a new file removes it, and the folders that were made for it', async () => {
  const { call, undo, root } = await plain({});
  await undo(await call('file_edit', { file_path: 'a b/c\n/$(d)\\n', operation: 'create', content: 'x\0' }));
  expect(fs.readdirSync(root)).toEqual([]);
});

test('an undo refuses a file that has been changed since', async () => {
  const { replace, undo, read, path } = await plain();
  const edit = await replace('two', '2');
  fs.appendFileSync(path('f'), 'mine\n');
  expect((await undo(edit)).text).toMatch(/has been changed since.*The old copy is in/);
  expect(read('f')).toBe('one\n2\nmine\n');
});

test('the approver sees the diff and the steps, and is asked again for the undo', async () => {
  const { replace, undo, read } = await followed({}, { confirm: 'changes' });
  const { questions, context } = asking();
  const edit = await replace('good', 'good too', context);
  expect([edit.text, read('live')]).toEqual([expect.stringContaining('Passed: check, apply, verify.'), 'good too\n']);
  await undo(edit, context);
  expect(read('live')).toBe('good\n');
  expect(questions).toEqual([
    expect.stringMatching(/-good\n {2}\+good too\nThen check: .*\nThen apply: .*\nThen verify: /),
    expect.stringMatching(/Tool: UndoChange, for a change by file_edit.*Undo the change.*-good too\n {2}\+good\n/s),
  ]);
});

test.each([
  ['many changes', 'x\n'.repeat(40_000), 'too large for an approver to see whole'],
  ['a long diff', `${'x'.repeat(99)}\n`.repeat(400), 'too large for an approver to see whole'],
  ['one long line', 'x'.repeat(70_000), 'too large for an approver to see whole'],
  ['more than a form holds', 'y', 'it can show only 8000'],
])('nobody is asked about an edit that they could not see whole: %s', async (_, content, reason) => {
  const old = `${'o'.repeat(99)}\n`.repeat(100);
  const { call, read } = await plain({ f: old }, { confirm: 'changes' }, { approvals: { via: ['client'] } });
  const { questions, context } = asking();
  const edit = await call('file_edit', { file_path: 'f', operation: 'create', overwrite: true, content }, context);
  expect([edit.text, questions, read('f')]).toEqual([expect.stringContaining(reason), [], old]);
});

test('a small file with too many changes to compare is shown whole, in a diff that applies', async () => {
  const numbers = (from) => Array.from({ length: 700 }, (_, at) => `${from + at}\n`).join('');
  const { whole, shown } = await diffOf('f', numbers(0), numbers(1000).trimEnd());
  expect([applyPatch(numbers(0), whole), shown]).toEqual([numbers(1000).trimEnd(), { kind: 'diff', text: whole }]);
});

test('nothing is written if the file changes while a person decides', async () => {
  const { replace, read, path } = await plain(undefined, { confirm: 'changes' });
  const { context } = asking(() => fs.appendFileSync(path('f'), 'mine\n'));
  expect((await replace('two', '2', context)).text).toContain('it has changed since the edit was approved');
  expect(read('f')).toBe('one\ntwo\nmine\n');
});

test.each([
  ['typo', /^The change was put back, because check failed:\ntypo\n/, 'save, do, check FAILED; putting back: restore'],
  [
    'bad',
    /^The change was put back, because verify failed:\n502 Bad Gateway\nExit code 22/,
    'save, do, check, apply, verify FAILED; putting back: restore, apply, verify',
  ],
])('an edit to "%s" is put back, and the model is told why', async (replacement, text, steps) => {
  const rig = await followed();
  const edit = await rig.replace('good', replacement);
  expect(edit).toMatchObject({ isError: true, text: expect.stringMatching(text) });
  expect([idIn(edit), rig.read('f'), rig.read('live')]).toEqual([undefined, 'good\n', 'good\n']);
  expect(await lastChange(rig)).toMatchObject({ state: 'putBack', steps });
});

test('a repair is undone although verify then fails again, and the model is told so', async () => {
  const rig = await followed();
  fs.writeFileSync(rig.path('f'), 'bad\n');
  const undone = await rig.undo(await rig.replace('bad', 'good'));
  expect(undone).toMatchObject({ isError: false, text: expect.stringContaining('verify fails on it:\n502 Bad') });
  expect([rig.read('f'), rig.read('live')]).toEqual(['bad\n', 'bad\n']);
  expect((await rig.undo(undone)).text).toContain('Passed: check, apply, verify.');
});

test.each([
  ['hard links', (path) => fs.linkSync(path('f'), path('other'))],
  ['chmod ug-s', (path) => fs.chmodSync(path('f'), 0o4755)],
  ['chmod ug-s', (path) => fs.chmodSync(path('f'), 0o2644)],
])('an edit that would lose something is refused before anybody is asked: %s', async (words, prepare) => {
  const { call, replace, read, path } = await plain(undefined, { confirm: 'changes' });
  prepare(path);
  const { questions, context } = asking();
  expect((await replace('two', '2', context)).text).toContain(words);
  expect((await call('file_edit', { file_path: 'f', operation: 'append', content: 'x' })).text).toContain(words);
  expect([questions, read('f')]).toEqual([[], 'one\ntwo\n']);
});

test.each([
  ['hard links', (path) => fs.linkSync(path('f'), path('other'))],
  ['chmod ug-s', (path) => fs.chmodSync(path('f'), 0o4755)],
])('the scratch tools refuse such a write too: %s', async (words, prepare) => {
  const { call, read, path } = await gatewayWith({ f: 'one' }, (root) => ({ tmpDir: root }));
  prepare(path);
  expect((await call('CreateFile', { path: 'f', content: '1' })).text).toContain(words);
  expect((await call('ReplaceInFile', { path: 'f', pattern: 'one', replacement: '1' })).text).toContain(words);
  expect(read('f')).toBe('one');
});

test('an approver sees tabs and deep indentation in their places', async () => {
  const { replace } = await plain({ f: `\tone\n${' '.repeat(20)}two\n${' '.repeat(99)}far\n` }, { confirm: 'changes' });
  const { questions, context } = asking();
  await replace('one', '1', context);
  expect(questions[0]).toContain(`\n  -→   one\n  +→   1\n   ${'·'.repeat(20)}two\n\\{102 spaces}far`);
});

// Read a byte at a time, 10 MB would outlast verifySeconds.
test.each([
  ['lines', "tr '\\0' '\\n'"],
  ['one line', "tr '\\0' x"],
  ['NUL bytes', 'cat'],
])('a verify that prints a flood of %s passes', async (_, filter) => {
  const rig = await followed({ verify: `head -c ${samples(10_000_000)} /dev/zero | ${filter}`, verifySeconds: 30 });
  await rig.replace('good', 'good too');
  expect([rig.read('f'), (await lastChange(rig)).state]).toEqual(['good too\n', 'made']);
});

test.each([300, 100_000])('a failed step that prints %i lines shows its start and its end', async (count) => {
  const rig = await followed({ check: `echo the cause; seq ${count}; false` });
  const { text } = await rig.replace('good', 'good too');
  expect(text).toMatch(new RegExp(`failed:\\nthe cause\\n1\\n.*\\[\\.\\.\\. cut .*\\n${count}\\n`, 's'));
});

test('a failure to put back comes first, names the copy, and fits in 1,500 bytes', async () => {
  const rig = await followed({ apply: 'seq 100000; false' });
  const { text } = await rig.replace('good', 'good too');
  const [, folder] = /^THE CHANGE FAILED, AND COULD NOT BE PUT BACK.*\nThe saved copies are in (.*)\.\n/.exec(text);
  expect(fs.readFileSync(join(folder, 'old.0'), 'utf8')).toBe('good\n');
  expect(Buffer.byteLength(text.slice(0, text.indexOf('--- ')))).toBeLessThan(1500);
  expect((await rig.call('ListChanges', {})).text).toContain(`Saved copies: ${folder}`);
});

test("a root's own script is closed to edits, but not a root that is an executable file", async () => {
  const script = '#!/bin/sh\ntrue\n';
  const rig = await gatewayWith({ f: script, 'bin/check': script }, (root) => {
    const roots = [`${root}/bin`, { path: `${root}/f`, check: `${root}/bin/check ${root}/f` }];
    return { builtins: { files: { roots } } };
  });
  const replace = (name) => rig.replace('true', ':', {}, { file_path: rig.path(name) });
  expect((await replace('bin/check')).text).toContain('it is a script');
  expect((await replace('f')).text).toContain('Passed: check.');
});

test('a cancelled change is put back', async () => {
  const rig = await followed({ verifySeconds: 600 });
  const cancelling = new AbortController();
  const edit = rig.replace('good', 'bad', { signal: cancelling.signal });
  await expect.poll(() => rig.read('live')).toBe('bad\n');
  cancelling.abort();
  expect((await edit).text).toContain('put back, because the call was cancelled');
  expect([rig.read('f'), rig.read('live')]).toEqual(['good\n', 'good\n']);
});

test('a change whose guard is killed is put back from its journal', async () => {
  const rig = await followed({ verifySeconds: 600 });
  const edit = rig.replace('good', 'bad');
  await expect.poll(() => rig.read('live')).toBe('bad\n');
  const owners = fs
    .readdirSync(join(rig.stateDir, 'changes'), { recursive: true })
    .join()
    .matchAll(/owner\.(\d+)/g);
  const [guard] = [...owners].map(([, pid]) => pid).filter((pid) => fs.existsSync(`/proc/${pid}/fd/8`));
  process.kill(Number(guard), 'SIGKILL');
  expect((await edit).text).toContain('put back, because it was interrupted');
  expect([rig.read('f'), rig.read('live')]).toEqual(['good\n', 'good\n']);
});

test('the history has the diff, masked, and a mask is never written', async () => {
  const { replace, recordOf, read } = await plain({ f: 'password = hunter2hunter2\nport = 1\n' });
  const { change } = await recordOf(idIn(await replace('port = 1', 'port = 2')));
  expect(change.previews[0].text).toContain(' password = [secret]\n-port = 1\n+port = 2\n');
  expect((await replace('hunter2hunter2', '[secret]')).text).toContain('stands for a masked value');
  expect(read('f')).toBe('password = hunter2hunter2\nport = 2\n');
});

test('a file that is too large to save is refused, and the oldest copies go first', async () => {
  const limits = { maxSavedFileBytes: 8, maxSavedTotalBytes: 150_000 };
  const { replace, undo, read, stateDir } = await plain({ f: '0\n', large: '123456789' }, {}, { limits });
  expect((await replace('1', 'x', {}, { file_path: 'large' })).text).toContain('limits.maxSavedFileBytes');
  expect(read('large')).toBe('123456789');
  const first = await replace('0', '1');
  await replace('1', '2');
  await replace('2', '1');
  await expect.poll(() => fs.existsSync(join(stateDir, 'changes', idIn(first)))).toBe(false);
  expect((await undo(first)).text).toContain('its saved copies are gone');
});

test('a copy past its age goes at the next change', async () => {
  const { replace, stateDir } = await plain();
  const [first, second] = [idIn(await replace('one', '1')), idIn(await replace('two', '2'))];
  const store = join(stateDir, 'changes');
  const entry = fs.readdirSync(store).find((name) => name.endsWith(`.${first}`));
  const longAgo = Math.floor(Date.now() / 1000) - 30 * 86_400;
  fs.renameSync(join(store, entry), join(store, entry.replace(/\d+/, longAgo)));
  await replace('1', 'one');
  await expect.poll(() => [first, second].map((id) => fs.existsSync(join(store, id)))).toEqual([false, true]);
});

test("an undo takes the tool's role, and another's change is not found", async () => {
  const roles = { editor: { tools: ['file_edit'] }, lead: { tools: ['file_edit'], history: 'all' }, viewer: {} };
  const { replace, undo, gateway, call } = await plain(undefined, {}, { roles });
  const as = (name, role) => ({ caller: { name, roles: [role], via: 'token' } });
  const edit = await replace('two', '2', as('a', 'editor'));
  expect(gateway.listTools(as('v', 'viewer').caller).map(({ name }) => name)).not.toContain('UndoChange');
  expect((await call('ListChanges', {}, as('b', 'editor'))).text).toBe('No changes.');
  expect((await undo(edit, as('b', 'editor'))).text).toContain('There is no change with this ID');
  expect((await undo(edit, as('c', 'lead'))).text).toContain('Undid');
});

describeNeeding('an undo', { root: process.getuid() === 0, setfacl: findProgram('setfacl') }, () => {
  test('restores the bytes, owner, mode, ACL and attributes', async () => {
    const { replace, undo, path } = await plain({ f: '\uFEFFone\r\ntwo' });
    const script = 'chown 1234:5678 $0; setfacl -m user:99:r $0; setfattr -n user.a -v b $0; chmod 750 $0';
    execFileSync('sh', ['-ec', script, path('f')]);
    const facts = () =>
      String(execFileSync('sh', ['-c', 'stat -c "%u %g %a" $0; getfattr -dm- $0 2>&1; od $0', path('f')]));
    const before = facts();
    const edit = await replace('two', '2');
    execFileSync('sh', ['-ec', 'setfacl -b $0; chown 0:0 $0', path('f')]);
    await undo(edit);
    expect(facts()).toBe(before);
  });
});

test('a refused edit is on record as no change', async () => {
  const { replace, audit } = await gatewayWith({ f: 'one\n' }, (root) => ({ builtins: { files: { roots: [root] } } }));
  await replace('absent', 'two');
  const [{ id }] = (await readPage(audit.history, {}, 1)).calls;
  const { outcome, change } = await readCall(audit.history, { id });
  expect([outcome, change]).toEqual(['refused', undefined]);
});
