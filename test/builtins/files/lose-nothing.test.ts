import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as environment from '../../../src/process/environment.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { openGateway } from '../../helpers/gateway.ts';
import { samples } from '../../helpers/quick.ts';
import { describeNeeding } from '../../helpers/suites.ts';

const { findProgram } = environment;

async function open(text = 'one\ntwo\nthree\n') {
  const root = tempFolder({ f: text });
  const config = configFile({ builtins: { files: { roots: [root] } } });
  const connect = async () => {
    const { call } = await openGateway(config);
    return (operation, args = {}) => call('file_edit', { file_path: 'f', operation, ...args });
  };
  const file = join(root, 'f');
  return { root, file, connect, edit: await connect(), read: () => fs.readFileSync(file, 'utf8') };
}

const needs = Object.fromEntries(['setfacl', 'setfattr', 'busybox'].map((name) => [name, findProgram(name)]));

describeNeeding('ACLs and attributes', needs, () => {
  const attributesOf = (file) =>
    String(execFileSync('getfattr', ['-dm-', '-ehex', '--absolute-names', file])).replace(file, '');

  async function withAttributes() {
    const rig = await open();
    execFileSync('setfacl', ['-m', 'group:1234:---,user:1234:rw-', rig.file]);
    execFileSync('setfattr', ['-n', 'user.origin', '-v', 'a person', rig.file]);
    const before = attributesOf(rig.file);
    expect(before).toMatch(/posix_acl_access.*user\.origin/s);
    return { ...rig, before };
  }

  test('stay with an edited file, and go with its backup', async () => {
    const { edit, read, file, before } = await withAttributes();
    const { ino } = fs.statSync(file);
    const { text } = await edit('replace', { old_text: 'two', replacement: '2', create_backup: true });
    const [, backup] = /The old one is (.*)\.\n/.exec(text);
    expect([read(), attributesOf(file), attributesOf(backup)]).toEqual(['one\n2\nthree\n', before, before]);
    expect(fs.statSync(file).ino).not.toBe(ino);
  });

  test("stay where cp is busybox's, which cannot copy them", async () => {
    const { edit, read, root, file, before } = await withAttributes();
    const programs = tempFolder();
    for (const name of ['cp', 'mv', 'stat', 'sync', 'sha256sum', 'base64', 'readlink', 'chmod', 'cat']) {
      fs.symlinkSync(needs.busybox, join(programs, name));
    }
    const PATH = `${programs}:${environment.STANDARD_PATH}`;
    const finding = vi.spyOn(environment, 'cleanEnvironment').mockReturnValue({ PATH });
    onTestFinished(() => finding.mockRestore());
    const { ino } = fs.statSync(file);
    await edit('replace', { old_text: 'two', replacement: '2' });
    expect(fs.statSync(file).ino).toBe(ino);
    expect([read(), attributesOf(file), fs.readdirSync(root)]).toEqual(['one\n2\nthree\n', before, ['f']]);
  });
});

test('append loses no line of a program that appends meanwhile', async () => {
  const { edit, read, file } = await open('');
  const script =
    'for ((n = 0; ; n++)); do echo "theirs $n" >> "$0"; read -t 0.002; (($? > 128)) || break; done; echo $n';
  const writer = spawn('bash', ['-c', script, file]);
  onTestFinished(() => void writer.kill());
  await expect.poll(read).not.toBe('');
  const ours = samples(40);
  for (let n = 0; n < ours; n++) expect((await edit('append', { content: `ours ${n}` })).isError).toBe(false);
  writer.stdin.end();
  const [last] = await once(writer.stdout, 'data');
  expect([read().match(/^theirs/gm).length, read().match(/^ours/gm).length]).toEqual([Number(last) + 1, ours]);
});

test('a program that holds the file open loses no line: append joins it, and another edit is refused', async () => {
  const { edit, read, file } = await open('one\n');
  const descriptor = fs.openSync(file, 'a');
  await edit('append', { content: 'ours' });
  const { text } = await edit('replace', { old_text: 'one', replacement: '1' });
  expect(text).toMatch(new RegExp(`process ${process.pid} has \\S+ open for writing`));
  fs.writeSync(descriptor, 'theirs\n');
  fs.closeSync(descriptor);
  expect(read()).toBe('one\nours\ntheirs\n');
});

test.each([
  ['delete_line', { line_number: 2 }],
  ['insert_after', { line_number: 2, content: 'x' }],
])('%s after a person added a line is refused as stale, until the next view', async (operation, args) => {
  const { edit, connect, read, file } = await open();
  await edit('view');
  fs.writeFileSync(file, `mine\n${read()}`);
  await edit('replace', { old_text: 'three', replacement: '3' });
  const inAnotherGateway = await connect();
  expect((await inAnotherGateway(operation, args)).text).toContain('line_number is stale');
  expect(read()).toBe('mine\none\ntwo\n3\n');
  await edit('view');
  expect((await edit(operation, args)).isError).toBe(false);
});

test("the caller's own edits, and lines added at the end, leave line numbers good", async () => {
  const { edit, read, file } = await open();
  await edit('view');
  await edit('delete_line', { line_number: 1 });
  fs.appendFileSync(file, 'four\n');
  await edit('delete_line', { line_number: 1 });
  expect(read()).toBe('three\nfour\n');
});
