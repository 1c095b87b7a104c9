// Two gateways on one real PostgreSQL, with a host that is a user of a real sshd.
import fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { tempFolder } from '../helpers/files.ts';
import { describeNeeding } from '../helpers/suites.ts';
import { sshdForSuite } from '../hosts/ssh/helpers.ts';
import { postgresNeeds, startPostgres } from '../rigs/postgres.js';
import { startReplica, writeSharedConfig } from '../rigs/replicas.js';
import { sshdNeeds } from '../rigs/sshd.js';
import { idIn } from './rig.ts';

const SLOW = { timeout: 300_000 };
const PATIENT = { timeout: 120_000, interval: 500 };

describeNeeding('changes on replicas', { ...postgresNeeds, ...sshdNeeds }, () => {
  const sshd = sshdForSuite({ users: { web1: '/bin/sh' } });
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  /** `Local` and `Remote` write a tag to a file. Their verify waits for as long as there is a file named "hold". */
  async function startTwo() {
    const folder = tempFolder({ 'app/release': 'v1\n' });
    const folders = { Local: join(folder, 'app'), Remote: sshd.path('/home/web1') };
    const fileOf = (tool, name = 'release') => join(folders[tool], name);
    const { uid, gid } = fs.statSync(folders.Remote);
    fs.writeFileSync(fileOf('Remote'), 'v1\n');
    fs.chownSync(fileOf('Remote'), uid, gid);
    const deploy = (workingDir) => ({
      ...{ description: 'A test.', parameters: ['tag'], workingDir, saves: [`${workingDir}/release`] },
      command: 'echo {{tag}} > release',
      verify: 'while test -e hold; do touch verifying; sleep 0.1; done',
      verifySeconds: 200,
    });
    const config = writeSharedConfig(folder, await postgres.newDatabase(), {
      graceSeconds: 2,
      builtins: { files: { roots: [folders.Local] } },
      tools: [
        { name: 'Local', ...deploy(folders.Local) },
        { name: 'Remote', ...deploy('/home/web1'), hosts: ['web1'] },
      ],
      hosts: { web1: {} },
      ssh: { configFile: sshd.sshConfig(), connectTimeoutSeconds: 60 },
    });
    const command = [process.execPath, inject('program')];
    const [a, b] = await Promise.all(['a', 'b'].map((name) => startReplica(command, config, join(folder, name))));
    onTestFinished(() => Promise.all([a.stop(), b.stop()]));
    return { a, b, fileOf, read: (tool) => fs.readFileSync(fileOf(tool), 'utf8') };
  }

  /** The result's text, also if a busy machine has made the call a task. */
  async function ended(replica, name, args) {
    let text = await replica.call(name, args);
    const taskID = /^Status: (running|pending)/.test(text) && /\b[0-9a-f]{12}\b/.exec(text)[0];
    while (/^Status: (running|pending)/.test(text))
      text = await replica.call('TaskStatus', { taskID, waitSeconds: 30 });
    return text;
  }

  test('a change that one replica made is listed and undone through the other', SLOW, async () => {
    const { a, b, read } = await startTwo();
    for (const [place, name, args] of [
      ['Remote', 'Remote', { tag: 'v2' }],
      ['Local', 'file_edit', { file_path: 'release', operation: 'replace', old_text: '1', replacement: '2' }],
    ]) {
      const id = idIn({ text: await ended(a, name, args) });
      await expect.poll(() => b.call('ListChanges'), PATIENT).toMatch(new RegExp(`^${id} .* made: ${name}`));
      expect([await ended(b, 'UndoChange', { id }), read(place)]).toEqual([expect.stringContaining('Undid'), 'v1\n']);
      await expect.poll(() => a.call('ListChanges'), PATIENT).toMatch(new RegExp(`${id} .* undone by`));
      expect(await a.call('UndoChange', { id })).toContain('it is undone by');
    }
  });

  test.each(['Local', 'Remote'])(
    'the other replica tells how %s ended, whose maker was killed midway',
    SLOW,
    async (tool) => {
      const { a, b, fileOf, read } = await startTwo();
      fs.writeFileSync(fileOf(tool, 'hold'), '');
      const call = a.call(tool, { tag: 'v2' }).catch(() => {});
      await expect.poll(() => fs.existsSync(fileOf(tool, 'verifying')), PATIENT).toBe(true);
      await expect.poll(() => b.call('ListChanges'), PATIENT).toContain(`under way: ${tool}`);
      await Promise.all([a.stop('SIGKILL'), call]);
      fs.rmSync(fileOf(tool, 'hold'));
      await expect.poll(() => b.call('ListChanges'), PATIENT).toMatch(/^\w+ .* made: /);
      expect(read(tool)).toBe('v2\n');
      const id = (await b.call('ListChanges')).slice(0, 12);
      expect([await ended(b, 'UndoChange', { id }), read(tool)]).toEqual([expect.stringContaining('Undid'), 'v1\n']);
    },
  );
});
