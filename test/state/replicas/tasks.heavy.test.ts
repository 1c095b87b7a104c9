// What a task reads as, and what is kept, when a replica or the database fails, or replicas differ.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { tempFolder } from '../../helpers/files.ts';
import { isRunning } from '../../helpers/processes.ts';
import { connect } from '../../helpers/server.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { taskIdIn, UNTIL_GO } from '../../helpers/tasks.ts';
import { sshdForSuite } from '../../hosts/ssh/helpers.ts';
import { postgresNeeds, sql, startPostgres } from '../../rigs/postgres.js';
import { bearer, startReplica, writeSharedConfig } from '../../rigs/replicas.js';
import { sshdNeeds } from '../../rigs/sshd.js';

const SLOW = { timeout: 180_000 };
const DAY_MS = 24 * 3600 * 1000;

describeNeeding('tasks on replicas', { ...postgresNeeds, ...sshdNeeds, faketime: hasProgram('faketime') }, () => {
  const sshd = sshdForSuite({ users: { web1: '/bin/sh' } });
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  async function start(url, { host = 'web1', prefix = [], spec = {} } = {}) {
    const folder = tempFolder();
    const slow = { command: `echo $$ > pid; echo begun; ${UNTIL_GO}; echo ended`, timeoutSeconds: 170 };
    const tools = [
      { name: 'Quick', command: 'echo done' },
      { name: 'Asked', command: 'true', confirm: true, concurrency: 5 },
      { name: 'Local', ...slow, workingDir: folder },
      { name: 'Remote', ...slow, workingDir: '/home/web1', hosts: [host] },
    ];
    const config = writeSharedConfig(folder, url, {
      graceSeconds: 2,
      tools: tools.map((tool) => ({ description: 'A test.', async: true, ...tool })),
      hosts: { [host]: {} },
      ssh: { configFile: sshd.sshConfig(), connectTimeoutSeconds: 60 },
      ...spec,
    });
    const replica = await startReplica([...prefix, process.execPath, inject('program')], config, join(folder, 'state'));
    onTestFinished(() => replica.stop());
    const status = (taskID, waitSeconds = 0) => replica.call('TaskStatus', { taskID, waitSeconds });
    return {
      ...{ ...replica, folder, status },
      reads: (id) => expect.poll(() => status(id), { timeout: 90_000 }),
      begin: async (tool) => taskIdIn(await replica.call(tool)),
      go: () => writeFileSync(join(folder, 'go'), ''),
      nativeTasks: async () =>
        (await connect('old-http', `${replica.origin}/mcp`, { headers: bearer('ops') })).experimental.tasks,
    };
  }

  async function startTwo(second = {}) {
    const url = await postgres.newDatabase();
    const [a, b] = await Promise.all([start(url), start(url, second)]);
    return { url, a, b };
  }

  test(
    "with the database down, the owner stops its task, and another's tasks/get is an internal error",
    SLOW,
    async () => {
      const { a, b } = await startTwo();
      const id = await a.begin('Local');
      await b.reads(id).toContain('begun');
      const tasks = await b.nativeTasks();
      await expect(tasks.getTask('0123456789ab')).rejects.toMatchObject({ code: -32602 });
      await postgres.halt();
      try {
        await expect.poll(() => Promise.all([a.isReady(), b.isReady()])).toEqual([false, false]);
        await expect(tasks.getTask(id)).rejects.toMatchObject({ code: -32603 });
        expect(await a.call('CancelTask', { taskID: id })).toMatch(/^Status: cancelled/);
        expect(isRunning(readFileSync(join(a.folder, 'pid'), 'utf8').trim())).toBe(false);
      } finally {
        await postgres.start();
      }
      await b.reads(id).toMatch(/^Status: cancelled/);
    },
  );

  test("a killed replica's task is working until that replica is back with the true result", SLOW, async () => {
    const { a, b } = await startTwo();
    const id = await a.begin('Local');
    await a.stop('SIGKILL');
    const tasks = await b.nativeTasks();
    const waiting = { status: 'working', statusMessage: expect.stringContaining('Its gateway has gone') };
    await expect.poll(() => tasks.getTask(id), { timeout: 90_000 }).toMatchObject(waiting);
    a.go();
    const ending = b.status(id, 45);
    await a.start();
    expect(await ending).toMatch(/^Status: completed.*begun\nended$/s);
  });

  test('a cancellation waits for a killed replica, which then delivers it', SLOW, async () => {
    const { a, b } = await startTwo();
    const id = await a.begin('Local');
    await b.reads(id).toContain('begun');
    await a.stop('SIGKILL');
    const tasks = await b.nativeTasks();
    await expect(tasks.cancelTask(id)).rejects.toMatchObject({ code: -32603 });
    expect(await b.status(id)).toMatch(/^Status: stopping/);
    await a.start();
    await b.reads(id).toMatch(/^Status: cancelled/);
  });

  test('a task that waited in vain stays failed, and its true end goes to the history', SLOW, async () => {
    const { url, a, b } = await startTwo();
    const id = await a.begin('Local');
    await a.stop('SIGKILL');
    await b.reads(id).toContain('Its gateway has gone');
    await sql(url, 'update sysgate_tasks set awaited_until = now()');
    await b.reads(id).toMatch(/^Status: failed.*outcome is not known/s);
    const lost = await b.status(id);
    a.go();
    await a.start();
    await expect.poll(() => b.api(`history/${id}`)).toMatchObject({ outcome: 'ok' });
    expect([await a.status(id), await b.status(id)]).toEqual([lost, lost]);
  });

  test('a replica that lacks the host leaves the task to one that has it', SLOW, async () => {
    const { url, a, b } = await startTwo({ host: 'other' });
    const id = await a.begin('Remote');
    await expect.poll(() => existsSync(sshd.path('/home/web1/pid'))).toBe(true);
    await a.stop();
    await b.reads(id).toMatch(/^Status: running.*Its gateway has gone/s);
    writeFileSync(sshd.path('/home/web1/go'), '');
    await start(url);
    await b.reads(id).toMatch(/^Status: completed.*begun\nended$/s);
  });

  test.each(['+400d', '-400d'])('a clock that is off by %s removes nothing, and keeps the order', SLOW, async (off) => {
    const url = await postgres.newDatabase();
    const right = await start(url);
    async function run(replica) {
      const id = await replica.begin('Quick');
      await expect.poll(() => right.api(`history/${id}`)).toMatchObject({ outcome: 'ok' });
      return id;
    }
    const first = await run(right);
    // Past the retention by any clock. Its removal shows that a replica has pruned.
    const old = { ...JSON.parse((await sql(url, 'select summary from sysgate_tasks'))[0].summary), id: 'aaaaaaaaaaaa' };
    const addOldTask = () =>
      sql(
        url,
        'insert into sysgate_tasks (id, task, summary, is_active, is_reported) values ($1, $2, $2, false, true)',
        [old.id, JSON.stringify({ ...old, finishedAt: Date.now() - 30 * DAY_MS })],
      );
    const untilPruned = () => expect.poll(() => right.status(old.id)).toContain('There is no task');

    await addOldTask();
    const library = execFileSync('faketime', ['-f', '+0', 'printenv', 'LD_PRELOAD'], { encoding: 'utf8' }).trim();
    const prefix = ['env', `LD_PRELOAD=${library}`, `FAKETIME=${off}`, 'FAKETIME_DONT_FAKE_MONOTONIC=1'];
    const wrong = await start(url, { prefix });
    const ownTime = Date.parse((await fetch(`${wrong.origin}/healthz`)).headers.get('date'));
    expect(Math.abs(ownTime - Date.now())).toBeGreaterThan(399 * DAY_MS);
    const second = await run(wrong);
    await untilPruned();
    await addOldTask();
    const ids = [first, second, await run(right)];
    await untilPruned();

    for (const replica of [right, wrong]) {
      expect((await replica.call('ListPendingTasks')).match(/[0-9a-f]{12}/g)).toEqual(ids);
      const { calls } = await replica.api('history?tool=Quick');
      expect(calls.map(({ id }) => id)).toEqual(ids.toReversed());
      for (const { time } of calls) expect(Math.abs(Date.parse(time) - Date.now())).toBeLessThan(DAY_MS);
    }

    const asked = [await right.begin('Asked'), await wrong.begin('Asked')];
    for (const replica of [right, wrong]) {
      const { approvals } = await replica.api('approvals');
      expect(approvals.map(({ id, secondsLeft }) => [id, secondsLeft > 0 && secondsLeft <= 301])).toEqual(
        asked.map((id) => [id, true]),
      );
    }
  });

  test('a replica with a shorter retention removes nothing that another still keeps', SLOW, async () => {
    const url = await postgres.newDatabase();
    const patient = await start(url);
    const id = await patient.begin('Quick');
    await expect.poll(() => patient.api(`history/${id}`)).toMatchObject({ outcome: 'ok' });
    await patient.stop();
    await sql(url, 'update sysgate_history set place = place - $1', [3 * DAY_MS * 1000]);
    // Past both retentions, so that their removal shows that the other replica has pruned.
    const old = {
      ...JSON.parse((await sql(url, 'select summary from sysgate_tasks'))[0].summary),
      id: 'aaaaaaaaaaaa',
      finishedAt: 1,
    };
    await sql(
      url,
      'insert into sysgate_tasks (id, task, summary, is_active, is_reported) values ($1, $2, $2, false, true)',
      [old.id, JSON.stringify(old)],
    );
    await sql(url, 'update sysgate_history set place = 1 where serial = (select min(serial) from sysgate_history)');

    const store = { postgres: { urlFile: 'database.url', historyDays: 1 } };
    const hasty = await start(url, { spec: { store, limits: { retentionSeconds: 0.001 } } });
    await hasty.reads(old.id).toContain('There is no task');
    await expect.poll(() => sql(url, 'select from sysgate_history where place = 1')).toEqual([]);
    expect(await hasty.status(id)).toContain('Status: completed');
    expect(await hasty.api(`history/${id}`)).toMatchObject({ outcome: 'ok' });
  });
});
