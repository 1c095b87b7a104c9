// Following and stopping tasks on hosts that are busy, out of reach, or many.
import { spawn } from 'node:child_process';
import { appendFileSync, cpSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { identityOf } from '../../../src/process/identity.ts';
import { configFile, tempFolder } from '../../helpers/files.ts';
import { caller, openGateway } from '../../helpers/gateway.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn } from '../../helpers/tasks.ts';
import { sshdNeeds } from '../../rigs/sshd.js';
import { fleetSpec, linkTo, sleeper, sshdForSuite, taskFolders } from './helpers.ts';

const hostsNamed = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`h${index}`, {}]));

describeNeeding('the control of tasks on hosts', sshdNeeds, () => {
  const sshd = sshdForSuite({ users: { h0: '/bin/sh', h1: '/bin/sh', h2: '/bin/sh' } });

  /** A gateway whose tools each run the script that they are given, on hosts behind one link. */
  async function open(hostCount, spec = {}) {
    const link = await linkTo(sshd);
    const script = { hosts: ['*'], command: 'bash -c {{script}}', parameters: [{ name: 'script', allowCode: true }] };
    const tools = [
      { name: 'Call' },
      { name: 'Task', async: true, concurrency: 10 },
      { name: 'Rollout', async: true, rollout: { stopAfterFailures: 2 } },
    ].map((tool) => ({ ...script, timeoutSeconds: 55, ...tool }));
    const sshConfig = sshd.sshConfig({}, { Port: link.port });
    const config = configFile(fleetSpec(sshConfig, hostsNamed(hostCount), { tools, stateDir: 'state', ...spec }));
    const rig = {
      link,
      gateway: await openGateway(config),
      call: async (name, args, context?) => (await rig.gateway.call(name, args, context)).text,
      begin: async (script, tool = 'Task') => taskIdIn(await rig.call(tool, { host: 'all', script })),
      status: (taskID, waitSeconds = 0) => rig.call('TaskStatus', { taskID, waitSeconds }),
      task: (id) => rig.gateway.registry.get(id, caller),
      async restart() {
        await rig.gateway.close();
        rig.gateway = await openGateway(config);
      },
    };
    return rig;
  }

  test("a task is stopped while the host's turns, its queue and all connections are taken", async () => {
    const limits = { maxConcurrentCommands: 2, maxQueuedCommands: 1 };
    const { begin, call, status } = await open(1, { limits, ssh: { maxConnections: 2 } });
    const [task, work] = [sleeper(sshd), sleeper(sshd)];
    const taskID = await begin(task.sleep);
    const cancel = new AbortController();
    const busy = [1, 2, 3].map(() => call('Call', { script: work.sleep }, { signal: cancel.signal }));
    await expect.poll(work.count).toBe(2);
    expect(await call('Call', { script: 'true' })).toContain('The host is busy');

    await call('CancelTask', { taskID });
    expect(await status(taskID, 30)).toMatch(/^Status: cancelled/);
    expect([task.count(), work.count()]).toEqual([0, 2]);
    cancel.abort();
    await Promise.all(busy);
  });

  test('a stop for a host that is out of reach reads as stopping, outlasts the gateway, and arrives later', async () => {
    // Together, these are how long a host that does not answer is waited for once the deadline has passed.
    const rig = await open(1, { ssh: { silenceSeconds: 2, connectTimeoutSeconds: 4 } });
    const { link, begin, call, status, task } = rig;
    const { sleep, count } = sleeper(sshd);
    const taskID = await begin(sleep);
    link.isDown = true;
    link.drop();
    const lostAt = performance.now();
    expect(await call('CancelTask', { taskID })).toMatch(/^Status: stopping/);
    await expect.poll(() => performance.now() - lostAt).toBeGreaterThan(9000);
    expect(await status(taskID)).toMatch(/^Status: stopping.*Out of reach, and being tried again: h0/s);
    expect((await task(taskID)).hosts).toEqual([{ name: 'h0', outcome: 'stopping', isOutOfReach: true }]);

    await rig.restart();
    expect([await status(taskID), count()]).toEqual([expect.stringMatching(/^Status: stopping/), 1]);
    link.isDown = false;
    expect([await status(taskID, 30), count()]).toEqual([expect.stringMatching(/^Status: cancelled/), 0]);
  });

  test('following takes one login for each host, past maxConnections, and a quiet task is not asked about', async () => {
    const { link, begin, call, status } = await open(6, { ssh: { maxConnections: 4 } });
    await expect.poll(() => taskFolders(sshd)).toEqual([]);
    const quiet = await begin(sleeper(sshd).sleep);
    const stamps = taskFolders(sshd).map((folder) => sshd.path(`/var/tmp/${folder}/reported`));
    const reportTimes = () => stamps.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs);
    await expect.poll(reportTimes).not.toContain(undefined);
    const before = reportTimes();

    const chatty = await begin('for i in 1 2 3 4 5 6; do echo $i; sleep 0.5; done');
    expect(await status(chatty, 30)).toMatch(/^Status: completed.*6 hosts: 6 ok/s);
    expect([reportTimes(), stamps.length]).toEqual([before, 6]);
    // Each task needs a login of its own to start.
    expect(link.connections).toBe(6 * 3);
    await call('CancelTask', { taskID: quiet });
    expect(await status(quiet, 30)).toMatch(/^Status: cancelled/);
  });

  test("a rollout shows each host's state as it happens, and why it stopped", async () => {
    const { begin, call, status, task } = await open(3);
    const taskID = await begin(`[ $(id -un) != h0 ] && ${sleeper(sshd).sleep}`, 'Rollout');
    const states = async () => (await task(taskID)).hosts?.map(({ outcome }) => outcome);
    await expect.poll(states).toEqual(['error', 'started', 'waiting']);
    expect(await status(taskID)).toContain('3 hosts: 1 failed, 1 running, 1 waiting.');
    await call('CancelTask', { taskID });
    expect(await status(taskID, 30)).toContain('It stopped early. It was cancelled.');
    expect([await states(), (await task(taskID)).stopReason]).toEqual([
      ['error', 'cancelled', 'skipped'],
      'It was cancelled.',
    ]);
  });

  test('a tool that fails on 3 of 4 hosts is an error', async () => {
    const { gateway } = await open(4);
    const result = await gateway.call('Call', { host: 'all', script: '[ $(id -un) = h0 ]' });
    expect(result).toMatchObject({ isError: true, text: expect.stringMatching(/^4 hosts: 3 failed, 1 ok\./) });
  });

  test.each([
    ['short lines', 'yes | head -c 16000000'],
    ['NULs', 'head -c 16000000 /dev/zero'],
  ])('where two hosts each print 16 MB of %s, the start and the end of each are kept', async (_, flood) => {
    const { call } = await open(2);
    const text = await call('Call', { host: 'all', script: `id -un; ${flood}; echo; echo "end of $(id -un)"` });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(8192);
    expect(text).toMatch(/ok: h0\n\| h0\n.*\| end of h0\nok: h1\n\| h1\n.*\| end of h1\n\[Cut to fit; for all of it/s);
    const [, id] = /ReadOutput with id "(\w+)"/.exec(text);
    const offset = Number(/ok: h1\n[^[]*\[[^\]]*offset (\d+)/.exec(text)[1]);
    expect(await call('ReadOutput', { id, offset, limit: 200 })).toMatch(/^ok: h1\n\| h1\n/);
  });

  // Release 0.1.0 wrote the fixture's files while its task ran. Here a sleep stands in for that task's keeper.
  test('a task that release 0.1.0 left running on a host is followed to its end', async () => {
    const fixture = join(import.meta.dirname, 'fixtures/running-0.1.0');
    const stateDir = join(tempFolder(), 'state');
    cpSync(join(fixture, 'state'), stateDir, { recursive: true });
    const { handle, id: taskID } = JSON.parse(readFileSync(join(stateDir, 'tasks/676007437e28/task.json'), 'utf8'));
    const name = `sysgate-task-${handle.members[0].job.id}`;
    const there = (file) => sshd.path(`/var/tmp/${name}/${file}`);
    cpSync(join(fixture, 'host', name), dirname(there('out')), { recursive: true });
    const keeper = spawn('sleep', ['60']);
    onTestFinished(() => void keeper.kill());
    const [pid, startTime] = identityOf(keeper.pid).split('_');
    writeFileSync(there('keeper'), `${2 ** 40} ${pid} ${startTime}\n`);

    const config = configFile(fleetSpec(sshd.sshConfig({ h0: { User: 'root' } }), { h0: {} }, { stateDir }));
    const { call } = await openGateway(config);
    const asRoot = async (tool, args) => (await call(tool, args, { caller: { name: 'root', roles: [] } })).text;
    appendFileSync(there('out'), 'four\n');
    await expect.poll(() => asRoot('TaskStatus', { taskID })).toMatch(/^Status: running.*three\nfour$/s);
    appendFileSync(there('out'), 'late\n');
    writeFileSync(there('ended.exited.7'), '');
    keeper.kill();
    const whole = 'one\ntwo\nthree\nfour\nlate';
    expect(await asRoot('TaskStatus', { taskID, waitSeconds: 30 })).toContain(`exit code 7.\n${whole}`);
    expect(await asRoot('ReadOutput', { id: taskID })).toMatch(new RegExp(`^${whole}\n`));
  });
});
