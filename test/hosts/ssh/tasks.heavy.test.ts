import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../../helpers/cli.ts';
import { configFile } from '../../helpers/files.ts';
import { connect, startServer } from '../../helpers/server.ts';
import { describeNeeding } from '../../helpers/suites.ts';
import { taskIdIn, textCalls } from '../../helpers/tasks.ts';
import { sshdNeeds } from '../../rigs/sshd.js';
import { fleetSpec, linkTo, sleeper, sshdForSuite, taskFolders } from './helpers.ts';

const HOSTS = { web1: {}, web2: {}, web3: {} };
let rounds = 0;

describeNeeding('tasks on hosts', sshdNeeds, () => {
  const sshd = sshdForSuite({ users: { web1: '/bin/sh', web2: '/bin/sh', web3: '/bin/sh' } });

  /** A gateway in a process of its own, whose tool "T" can wait for `go` with `step`. */
  async function open(tool, spec = {}) {
    const folder = `/home/round${++rounds}`;
    mkdirSync(sshd.path(folder));
    execFileSync('chmod', ['777', sshd.path(folder)]);
    const command = `step() { until [ -e $1 ]; do sleep 0.05; done; }; ${tool.command}`;
    const link = await linkTo(sshd);
    const tools = [{ name: 'T', hosts: ['*'], async: true, timeoutSeconds: 50, workingDir: folder, ...tool, command }];
    const settings = { tools, stateDir: 'state', audit: { file: 'audit.jsonl' }, ...spec };
    const config = configFile(fleetSpec(sshd.sshConfig({}, { Port: link.port }), HOSTS, settings));
    const gateway = {
      link,
      here: dirname(config),
      there: (name) => sshd.path(`${folder}/${name}`),
      go: (name) => writeFileSync(gateway.there(name), ''),
      async start() {
        gateway.server = await startServer(config);
        gateway.call = textCalls(await connect('http-2025', gateway.server));
      },
      kill: () => gateway.server.stop('SIGKILL'),
      begin: async (args) => taskIdIn(await gateway.call('T', args)),
      status: (taskID) => gateway.call('TaskStatus', { taskID }),
      async end(id) {
        await expect.poll(() => gateway.status(id)).toMatch(/Status: (completed|failed|cancelled)/);
        return gateway.status(id);
      },
      audit: () => readFileSync(join(gateway.here, 'audit.jsonl'), 'utf8').trim().split('\n').map(JSON.parse),
    };
    await gateway.start();
    return gateway;
  }

  async function expectNothingLeft(gateway) {
    await expect.poll(() => taskFolders(sshd)).toEqual([]);
    await gateway.server.stop();
    await expect.poll(sshd.processes).toEqual([]);
  }

  const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `${from + index}\n`).join('');

  test.each([
    ['is a task from its start', {}],
    ['becomes a task midway', { async: false }],
  ])(
    'the whole output and exit code of a call that %s are read after the connection and the gateway were killed',
    async (_, tool) => {
      const command =
        'echo ran >>runs; seq 1 20000; step a; seq 20001 30000; step b; seq 30001 40000; touch over; exit 7';
      const gateway = await open({ ...tool, command }, { promoteAfterSeconds: 2 });
      const id = await gateway.begin({ host: 'web1' });
      gateway.link.drop();
      gateway.go('a');
      await expect.poll(() => gateway.status(id)).toContain('30000');
      await gateway.kill();
      await sshd.restart();
      gateway.go('b');
      await expect.poll(() => existsSync(gateway.there('over'))).toBe(true);

      await gateway.start();
      expect(await gateway.end(id)).toMatch(/exit code 7\.\n1\n2\n.*\n40000/s);
      let whole = '';
      for (let page = ''; !page.endsWith('\n40000\n'); whole += page) {
        page = (await gateway.call('ReadOutput', { id, offset: whole.length })).replace(/\n\[[^\n]*\]$/, '');
      }
      expect(whole === numbers(1, 40000)).toBe(true);
      expect(readFileSync(gateway.there('runs'), 'utf8')).toBe('ran\n');
      expect(gateway.audit().findLast(({ name }) => name === 'T').hosts).toEqual([
        { name: 'web1', outcome: 'error', exitCode: 7 },
      ]);
      await expectNothingLeft(gateway);
    },
  );

  test('the host keeps the deadline and the output cap with no gateway', async () => {
    const { sleep, count } = sleeper(sshd);
    const command = `step a; seq 300000; echo last; ${sleep} & ${sleep}`;
    const gateway = await open({ command, timeoutSeconds: 6 }, { limits: { maxKeptOutputBytes: 200_000 } });
    const id = await gateway.begin({ host: 'web1' });
    await gateway.kill();
    gateway.go('a');
    await expect.poll(count).toBe(2);
    await expect.poll(sshd.processes).toEqual([]);
    expect(Number.parseInt(execFileSync('du', ['-sb', sshd.path('/var/tmp/')], { encoding: 'utf8' }), 10)).toBeLessThan(
      280_000,
    );
    await gateway.start();
    expect(await gateway.end(id)).toMatch(/timed out after 6 s.*\n300000\nlast/s);
    await expectNothingLeft(gateway);
  });

  test("no secret reaches the host's disk, its command lines or the task's record, and the next gateway can cancel", async () => {
    const secret = 'hunter2-first\nhunter2-second';
    const { sleep, count } = sleeper(sshd);
    const command = `printf 'key=%s.\\n' {{key}}; cat >&2; echo; ${sleep}`;
    const gateway = await open({ command, stdin: '{{key}}', parameters: [{ name: 'key', secret: true }] });
    const id = await gateway.begin({ host: 'web1', key: secret });
    await expect.poll(count).toBe(1);
    await expect.poll(() => gateway.status(id)).toContain('key=[secret].\n[secret]');
    await gateway.kill();
    const search = `grep -rl -e hunter2 -e 'key=.secret' "$@"; true`;
    const found = execFileSync('sh', ['-c', search, '-', sshd.path('/var/tmp/'), sshd.path('/home/')], {
      encoding: 'utf8',
    });
    expect(
      found
        .trim()
        .split('\n')
        .map((path) => readFileSync(path, 'utf8')),
    ).toEqual(['key=[secret].\n[secret]\n']);
    expect(JSON.stringify(sshd.processes())).not.toContain('hunter2');
    expect(() => execFileSync('grep', ['-r', 'hunter2', gateway.here])).toThrow();

    await gateway.start();
    await gateway.call('CancelTask', { taskID: id });
    expect([await gateway.end(id), count()]).toEqual([expect.stringMatching(/Status: cancelled.*key=\[secret\]/s), 0]);
    await expectNothingLeft(gateway);
  });

  test('the next gateway finishes the hosts of a rollout that had started, and starts no other', async () => {
    const gateway = await open({
      command: 'umask 0; id -un >>runs; [ $(id -un) = web1 ] || step a; echo done',
      rollout: {},
    });
    const id = await gateway.begin({ host: 'all' });
    await expect.poll(() => gateway.status(id)).toContain('running: web2');
    await expect.poll(() => readFileSync(gateway.there('runs'), 'utf8')).toBe('web1\nweb2\n');
    await gateway.kill();
    gateway.go('a');
    await gateway.start();
    expect(await gateway.end(id)).toContain('not touched: web3\nok: web1, web2\n| done');
    expect(await gateway.status(id)).toContain('It stopped early. The gateway that ran it stopped');
    expect(readFileSync(gateway.there('runs'), 'utf8')).toBe('web1\nweb2\n');
    // Only the claim on web3's ID stays, until it expires, so that a late request cannot start.
    await expect.poll(() => taskFolders(sshd).length).toBe(1);
    const claim = sshd.path(`/var/tmp/${taskFolders(sshd)[0]}/keeper`);
    writeFileSync(claim, readFileSync(claim, 'utf8').replace(/^\d+/, '1'));
    await gateway.server.stop();
    await gateway.start();
    await gateway.call('ListHosts', {});
    await expectNothingLeft(gateway);
  });

  test('the command line leaves a task to its host, but stays for a rollout', async () => {
    const tools = [
      { name: 'Left', command: 'until [ -e /home/left ]; do sleep 0.05; done; echo finished' },
      { name: 'Rolled', command: 'sleep 1; echo rolled', rollout: {} },
    ].map((tool) => ({ ...tool, hosts: ['*'], async: true, timeoutSeconds: 50 }));
    const config = configFile(fleetSpec(sshd.sshConfig(), HOSTS, { tools, stateDir: 'state' }));
    const tool = async (...words) => (await runCli(['tool', ...words, '--config', config])).stdout;
    const id = taskIdIn(await tool('Left', '--host', 'web1'));
    expect(await tool('Rolled', '--host', 'web1,web2')).toContain('ok: web1, web2\n| rolled');
    writeFileSync(sshd.path('/home/left'), '');
    expect(await tool('TaskStatus', '--taskID', id, '--waitSeconds', '30')).toMatch(/^Status: completed.*finished/s);
    expect(taskFolders(sshd)).toEqual([]);
  });

  test('a task whose keeper is killed, as by a reboot, is reported as not known', async () => {
    const gateway = await open({ command: 'echo ran >>runs; echo begun; step never' });
    const id = await gateway.begin({ host: 'web1' });
    await expect.poll(() => gateway.status(id)).toContain('begun');
    const [, keeper] = readFileSync(sshd.path(`/var/tmp/${taskFolders(sshd)[0]}/keeper`), 'utf8').split(' ');
    process.kill(Number(keeper), 'SIGTERM');
    expect(await gateway.end(id)).toMatch(/its outcome is not known\. It was not run again\.\nbegun/);
    expect(readFileSync(gateway.there('runs'), 'utf8')).toBe('ran\n');
    await expectNothingLeft(gateway);
  });
});
