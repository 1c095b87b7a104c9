// Opens what a release stored, as record.js took it. The release's keeper cannot run here. A live process stands in
// for it as the record's owner, and the test then puts in place the very files that the keeper wrote at the end.
import { execFileSync, spawn } from 'node:child_process';
import { copyFileSync, cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { identityOf } from '../../../src/process/identity.ts';
import { tempFolder } from '../../helpers/files.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { sshdForSuite } from '../../hosts/ssh/helpers.ts';
import { postgresNeeds, startPostgres } from '../../rigs/postgres.js';
import { startReplica, writeSharedConfig } from '../../rigs/replicas.js';
import { sshdNeeds } from '../../rigs/sshd.js';

const FOR_EVER = 2_000_000_000;

describeNeeding('an upgrade from 84572b0', { ...postgresNeeds, ...sshdNeeds }, () => {
  const sshd = sshdForSuite({ users: { web1: '/bin/sh' } });
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  function restoreHost(recorded) {
    const [name] = readdirSync(join(recorded, 'host'));
    const folder = sshd.path(`/var/tmp/${name}`);
    cpSync(join(recorded, 'host', name), folder, { recursive: true });
    // The file starts with the time at which the host sweeps the folder away.
    const keeper = readFileSync(join(folder, 'keeper'), 'utf8');
    writeFileSync(join(folder, 'keeper'), keeper.replace(/^\d+/, String(2 * FOR_EVER)));
    execFileSync('chown', ['-R', `--reference=${sshd.path('/home/web1')}`, folder]);
  }

  async function upgrade(kind) {
    const recorded = join(import.meta.dirname, '84572b0', kind);
    const tasks = JSON.parse(readFileSync(join(recorded, 'tasks.json')));
    const home = tempFolder();
    const stateDir = join(home, 'state');
    cpSync(join(recorded, 'state'), stateDir, { recursive: true, verbatimSymlinks: true });
    restoreHost(recorded);
    const url = await postgres.newDatabase();
    if (kind === 'files') copyFileSync(join(recorded, 'audit.jsonl'), join(home, 'audit.jsonl'));
    else execFileSync('psql', ['--no-psqlrc', '-v', 'ON_ERROR_STOP=1', '-f', join(recorded, 'dump.sql'), url]);

    const kept = kind === 'files' ? stateDir : join(stateDir, 'replica');
    const taskFolder = join(kept, 'tasks', tasks.Local.id);
    const keeper = spawn('sleep', ['300']);
    onTestFinished(() => void keeper.kill());
    const record = JSON.parse(readFileSync(join(taskFolder, 'task.json')));
    writeFileSync(join(taskFolder, 'task.json'), JSON.stringify({ ...record, owner: identityOf(keeper.pid) }));
    function endLocalTask() {
      const output = readdirSync(join(recorded, 'keeper-end')).find((name) => name !== 'task.json');
      copyFileSync(join(recorded, 'keeper-end', output), join(kept, 'output', output));
      copyFileSync(join(recorded, 'keeper-end/task.json'), join(taskFolder, 'task.json.new'));
      renameSync(join(taskFolder, 'task.json.new'), join(taskFolder, 'task.json'));
    }

    const config = writeSharedConfig(home, url, {
      tools: [{ name: 'Quick', description: 'A test.', command: 'echo new', async: true }],
      hosts: { web1: {} },
      ssh: { configFile: sshd.sshConfig(), connectTimeoutSeconds: 60 },
      limits: { retentionSeconds: FOR_EVER },
      store: kind === 'files' ? undefined : { postgres: { urlFile: 'database.url', historyDays: 0 } },
      audit: kind === 'files' ? { file: 'audit.jsonl' } : undefined,
    });
    const gateway = await startReplica([process.execPath, inject('program')], config, stateDir);
    onTestFinished(() => gateway.stop());
    const status = ({ id }, waitSeconds = 0) => gateway.call('TaskStatus', { taskID: id, waitSeconds });
    return { gateway, tasks, status, endLocalTask, taskFolder };
  }

  describe.each(['files', 'database'])('in %s', (kind) => {
    test('finished tasks read as before, and running ones end with their whole output and history', async () => {
      const { gateway, tasks, status, endLocalTask } = await upgrade(kind);
      const { Quick, Broken, Local, Remote } = tasks;
      for (const task of [Quick, Broken]) expect(await status(task)).toBe(task.status);
      expect(await gateway.call('ReadOutput', { id: Quick.id })).toMatch(/^saved\n/);

      expect(await status(Local)).toMatch(/^Status: running.*early$/s);
      endLocalTask();
      for (const task of [Local, Remote]) {
        expect(await status(task, 40)).toMatch(/^Status: failed.*Exit code: 7\n.*\nearly\nlate$/s);
        expect(await gateway.call('ReadOutput', { id: task.id })).toMatch(/^early\nlate\n\n/);
      }
      expect(await gateway.api(`history/${Quick.id}`)).toMatchObject({ outcome: 'ok' });
      for (const { id } of [Local, Remote]) {
        const events = [{ outcome: 'started' }, { outcome: 'error' }];
        await expect.poll(() => gateway.api(`history/${id}`)).toMatchObject({ events });
      }
      expect(await gateway.call('Quick')).toContain('Task: sysgate://tasks/');
    }, 120_000);

    test("a cancellation reaches the release's keeper by the file that it watches for", async () => {
      const { gateway, tasks, taskFolder } = await upgrade(kind);
      expect(await gateway.call('CancelTask', { taskID: tasks.Local.id })).toMatch(/^Status: stopping/);
      expect(readdirSync(taskFolder)).toContain('cancel');
    }, 120_000);
  });
});
