// Each host is a user of one real sshd.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { describeNeeding } from '../helpers/suites.ts';
import { fleetSpec, sshdForSuite } from '../hosts/ssh/helpers.ts';
import { sshdNeeds } from '../rigs/sshd.js';
import { asking, gatewayWith, idIn } from './rig.ts';

const NAMES = ['web1', 'web2', 'web3'];

describeNeeding('changes on hosts', sshdNeeds, () => {
  const sshd = sshdForSuite({ users: Object.fromEntries(NAMES.map((name) => [name, '/bin/sh'])) });
  const fileOf = (name, file = 'release') => sshd.path(`/home/${name}/${file}`);
  const releases = () => NAMES.map((name) => fs.readFileSync(fileOf(name), 'utf8').trim());

  function open(spec) {
    for (const name of NAMES) {
      const { uid } = fs.statSync(fileOf(name, ''));
      fs.writeFileSync(fileOf(name), 'v1\n');
      fs.chownSync(fileOf(name), uid, uid);
    }
    const hosts = Object.fromEntries(NAMES.map((name) => [name, {}]));
    return gatewayWith({}, () => fleetSpec(sshd.sshConfig(), hosts, spec));
  }

  const deploy = {
    name: 'Deploy',
    hosts: ['*'],
    rollout: { batch: 1 },
    confirm: true,
    parameters: ['tag'],
    command: 'echo {{tag}} > /home/$(id -un)/release',
    preview: 'echo "$(cat /home/$(id -un)/release) becomes" {{tag}}',
    verify: 'test "$SYSGATE_HOST $(cat /home/$(id -un)/release)" != "web3 v2"',
    verifySeconds: 1,
    undo: 'echo v1 > /home/$(id -un)/release',
  };

  test('a rollout folds like previews, puts a failed host back and stops, and one undo covers the rest', async () => {
    const { call, undo, recordOf } = await open({ tools: [deploy] });
    const { questions, context } = asking();
    const made = await call('Deploy', { host: 'web1,web3,web2', tag: 'v2' }, context);
    expect(questions[0]).toContain('Preview on web1, web3, web2:\n  v1 becomes v2\n');
    expect(made.text).toMatch(/1 failed, 1 not touched, 1 ok.*failed: web3\n\| The change was put back/s);
    expect(releases()).toEqual(['v2', 'v1', 'v1']);
    const { change } = await recordOf(idIn(made));
    expect(change.parts.map(({ host, state }) => `${host} ${state}`)).toEqual(['web1 made', 'web3 putBack']);

    const second = await call('Deploy', { host: 'web2,web3', tag: 'v3' }, context);
    expect((await undo(second, context)).text).toContain('2 hosts: 2 ok');
    expect(releases()).toEqual(['v2', 'v1', 'v1']);
  });

  test('file_edit views, edits and undoes there, and another replica can undo it', async () => {
    const files = { hosts: ['*'], roots: ['/home'], confirm: 'changes' };
    const { call, stateDir, close } = await open({ builtins: { files } });
    const file = { host: 'web2', file_path: 'web2/release' };
    expect((await call('file_edit', { ...file, operation: 'view' })).text).toBe('1\tv1');
    const { questions, context } = asking();
    const edit = await call('file_edit', { ...file, operation: 'replace', old_text: '1', replacement: '2' }, context);
    expect([questions[0], releases()[1]]).toEqual([expect.stringMatching(/Preview on web2:.*-v1\n {2}\+v2/s), 'v2']);
    await close();

    // It has the first one's history, as replicas do, and nothing else of it.
    const hosts = Object.fromEntries(NAMES.map((name) => [name, {}]));
    const audit = { file: `${stateDir}/history/calls.jsonl` };
    const other = await gatewayWith({}, () => fleetSpec(sshd.sshConfig(), hosts, { builtins: { files }, audit }));
    expect([(await other.undo(edit, context)).text, releases()[1]]).toEqual([expect.stringContaining('Undid'), 'v1']);
  });

  test('file_edit keeps to its roots there, and out of keys, hidden entries and the saved copies', async () => {
    const { call } = await open({ builtins: { files: { hosts: ['web1'], roots: ['/home/web1'] } } });
    fs.symlinkSync('/etc/passwd', fileOf('web1', 'out'));
    fs.writeFileSync(fileOf('web1', 'notes'), `-----BEGIN OPENSSH PRIVATE KEY-----\n${'A'.repeat(64)}\n`);
    for (const [file_path, reason] of [
      ['out', 'outside'],
      ['../web2/release', 'outside'],
      ['.profile', 'hidden entries'],
      ['notes', 'keys or passwords'],
      ['.local/state/sysgate/work-changes/x', 'hidden entries'],
    ]) {
      expect((await call('file_edit', { file_path, operation: 'append', content: 'x' })).text).toContain(reason);
    }
  });

  test("a role's hosts hold for an undo too", async () => {
    const roles = {
      all: { tools: ['Deploy'], hosts: ['*'] },
      one: { tools: ['Deploy'], hosts: ['web1'], history: 'all' },
    };
    const { call, undo } = await open({ tools: [{ ...deploy, confirm: false }], roles });
    const as = (name) => ({ caller: { name, roles: [name], via: 'token' } });
    const made = await call('Deploy', { host: 'web2', tag: 'v2' }, as('all'));
    expect([(await undo(made, as('one'))).isError, releases()[1]]).toEqual([true, 'v2']);
  });
});
